"""The mailed link that confirms a sign-in from a new location."""

import secrets
from datetime import timedelta
from typing import Literal

from sqlalchemy import delete

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.mail import Button, Mail, send_mail
from siteops_core.base.secrets import token_hash
from siteops_core.base.stored_values import api_url
from siteops_core.organization.sign_in.locations import Location, trust
from siteops_core.organization.sign_in.models import LocationCheck
from siteops_core.organization.users.models import User
from siteops_core.organization.users.throttle import Limit

LIFETIME = timedelta(minutes=30)


def ask_by_mail(ctx: Context, user: User, location: Location) -> None:
    Limit(f"location mails to {user.user_id}", 10).spend(ctx)
    token = secrets.token_hex(32)
    ctx.db.merge(
        LocationCheck(
            user_id=user.user_id, token_hash=token_hash(token), location=location.key, expires_at=now() + LIFETIME
        )
    )
    paragraphs = [
        "Your password was entered from a new location. If that was you, finish signing in within 30 minutes.",
        "If it was not you, do not open the link, and change your password.",
    ]
    link = Button("Finish signing in", api_url(ctx, f"/verify-login?user={user.user_id}&token={token}"))
    facts = {"Location": str(location), "Address": ctx.address}
    send_mail(ctx, [user.email], Mail("Confirm your sign-in", paragraphs, facts, button=link))


def confirm(ctx: Context, user_id: int, token: str) -> User | Literal["invalid", "expired"]:
    used = delete(LocationCheck).filter_by(user_id=user_id, token_hash=token_hash(token))
    if (check := ctx.db.execute(used.returning(LocationCheck.location, LocationCheck.expires_at)).first()) is None:
        return "invalid"
    if check.expires_at < now():
        return "expired"
    trust(ctx, user_id, check.location)
    return ctx.db.get_one(User, user_id)
