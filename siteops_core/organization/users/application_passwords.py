"""Application passwords, and Basic authentication with them."""

import base64
from datetime import timedelta
from typing import Any

from pyramid.request import Request
from sqlalchemy import bindparam, select, update

from siteops_core.base.caller import Caller
from siteops_core.base.clock import as_text, now
from siteops_core.base.context import Context
from siteops_core.base.errors import Problem
from siteops_core.base.secrets import random_token, token_hash
from siteops_core.base.web.endpoints import authenticator
from siteops_core.organization.users.limits import limits_from
from siteops_core.organization.users.models import CALLER_COLUMNS, ApplicationPassword, User, caller_from

LAST_USE_PRECISION = timedelta(minutes=10)

_HOLDER = (
    select(
        *CALLER_COLUMNS,
        User.username,
        User.email,
        ApplicationPassword.uuid,
        ApplicationPassword.last_used_at,
        ApplicationPassword.limits,
    )
    .join(ApplicationPassword)
    .where(ApplicationPassword.password_hash == bindparam("hash"))
)


def issue_application_password(
    ctx: Context, user: User, name: str, limits: dict[str, Any] | None = None
) -> tuple[ApplicationPassword, str]:
    """The row, and the password itself, which cannot be had again."""
    password = random_token(32)
    row = ApplicationPassword(user_id=user.user_id, name=name, password_hash=token_hash(password), limits=limits)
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
    limits = limits_from(holder.limits)
    if limits.expires_at and limits.expires_at <= now():
        message = f"This application password expired at {as_text(limits.expires_at)} UTC. Make a new one."
        raise Problem(message, code="password_expired", status=401)
    if holder.last_used_at is None or now() - holder.last_used_at > LAST_USE_PRECISION:
        used = update(ApplicationPassword).where(ApplicationPassword.uuid == holder.uuid).values(last_used_at=now())
        ctx.afterwards(lambda own: own.db.execute(used))
    return caller_from(holder).within(limits) if holder.limits else caller_from(holder)
