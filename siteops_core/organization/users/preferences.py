"""What users choose for themselves, the newsletter included."""

from typing import Literal
from urllib.parse import urlencode

from siteops_core.base.context import Context
from siteops_core.base.secrets import token_hash
from siteops_core.base.signing import sign
from siteops_core.base.stored_values import api_url
from siteops_core.organization.users.models import Preferences, User


def prefer(ctx: Context, user_id: int | None, **choices: object) -> None:
    """Through the ORM, so that the activity log sees the old and new values."""
    ctx.locked(ctx.db.get_one(User, user_id))
    ctx.db.merge(Preferences(user_id=user_id, **choices))


def subscription_token(ctx: Context, user: User) -> str:
    return token_hash(sign(ctx, "subscription", [user.user_id, user.email], until=None))


def subscription_link(ctx: Context, user: User, action: Literal["subscribe", "unsubscribe"]) -> str:
    query = {"id": user.user_id, "email": user.email, "token": subscription_token(ctx, user), "action": action}
    return api_url(ctx, f"/email/subscription?{urlencode(query)}")
