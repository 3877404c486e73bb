"""Application passwords, and Basic authentication with them."""

import base64
from datetime import timedelta

from pyramid.request import Request
from sqlalchemy import bindparam, select, update

from siteops_core.base.caller import Caller
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.secrets import random_token, token_hash
from siteops_core.base.web.endpoints import authenticator
from siteops_core.organization.users.models import ApplicationPassword, User

LAST_USE_PRECISION = timedelta(minutes=10)

_HOLDER = (
    select(
        User.user_id,
        User.is_admin,
        User.username,
        User.email,
        ApplicationPassword.uuid,
        ApplicationPassword.last_used_at,
    )
    .join(ApplicationPassword)
    .where(ApplicationPassword.password_hash == bindparam("hash"))
)


def issue_application_password(ctx: Context, user: User, name: str) -> tuple[ApplicationPassword, str]:
    """The row, and the password itself, which cannot be had again."""
    password = random_token(32)
    row = ApplicationPassword(user_id=user.user_id, name=name, password_hash=token_hash(password))
    ctx.db.add(row)
    ctx.db.flush()
    return row, password


@authenticator(rank=1)
def basic_authentication(ctx: Context, request: Request) -> Caller | None:
    scheme, _, encoded = request.environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    if scheme.lower() != "basic":
        return None
    try:
        login, _, password = base64.b64decode(encoded).decode().partition(":")
    except ValueError:
        return None
    holder = ctx.db.connection().execute(_HOLDER, {"hash": token_hash(password.replace(" ", ""))}).first()
    if holder is None or login.strip().lower() not in (holder.username, holder.email):
        return None
    if holder.last_used_at is None or now() - holder.last_used_at > LAST_USE_PRECISION:
        used = update(ApplicationPassword).where(ApplicationPassword.uuid == holder.uuid).values(last_used_at=now())
        ctx.afterwards(lambda own: own.db.execute(used))
    return Caller(holder.user_id, holder.is_admin)
