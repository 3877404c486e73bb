"""A user's application passwords. The singular routes manage one of them, by its fixed name."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, delete, select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest
from siteops_core.base.schemas import Done
from siteops_core.base.web.endpoints import Trait, endpoint
from siteops_core.organization.sign_in.confirming import confirm_identity
from siteops_core.organization.users.application_passwords import issue_application_password
from siteops_core.organization.users.identity import current_user
from siteops_core.organization.users.limits import checked_limits
from siteops_core.organization.users.models import ApplicationPassword
from siteops_core.organization.users.schemas import (
    ApplicationPasswordRecord,
    Confirmed,
    IssuedPassword,
    NewApplicationPassword,
)

USUAL_NAME = "SiteOps API"
"""It does not follow the configured name, or a rebranding would leave the old password beyond rotation."""
MOST_PASSWORDS = 100


@endpoint("GET", "/me/application-passwords", needs=Right.LOGIN)
def list_application_passwords(ctx: Context) -> list[ApplicationPasswordRecord]:
    """One's application passwords, oldest first."""
    return [_shown(each) for each in _own(ctx)]


@endpoint(
    "POST", "/me/application-passwords", needs=Right.LOGIN, calls_out=True, traits=Trait.BY_SITE | Trait.ANY_SCOPE
)
def create_application_password(ctx: Context, body: NewApplicationPassword) -> IssuedPassword:
    """Make an application password. It may have limits, and cannot be wider than the password that makes it."""
    limits = checked_limits(ctx, body)
    confirm_identity(ctx, body)
    return _issue(ctx, body.name or "Unnamed", limits)


@endpoint(
    "DELETE",
    "/me/application-passwords/{uuid}",
    needs=Right.LOGIN,
    patterns={"uuid": "[0-9A-Fa-f-]+"},
    traits=Trait.GRANTS,
)
def delete_application_password(ctx: Context, uuid: str) -> Done:
    """Revoke an application password."""
    _revoke(ctx, ApplicationPassword.uuid == uuid.lower())
    return Done()


@endpoint("POST", "/me/application-password", needs=Right.LOGIN, calls_out=True, traits=Trait.GRANTS)
def create_usual_application_password(ctx: Context, body: Confirmed) -> IssuedPassword:
    """Make the application password named SiteOps API, unless it exists."""
    confirm_identity(ctx, body)
    ctx.locked(current_user(ctx))
    if any(each.name == USUAL_NAME for each in _own(ctx)):
        raise BadRequest(f"You have a password named {USUAL_NAME}. Rotate it instead.", code="password_exists")
    return _issue(ctx, USUAL_NAME)


@endpoint("POST", "/me/application-password/rotate", needs=Right.LOGIN, calls_out=True, traits=Trait.GRANTS)
def rotate_usual_application_password(ctx: Context, body: Confirmed) -> IssuedPassword:
    """Replace the application password named SiteOps API."""
    confirm_identity(ctx, body)
    _revoke(ctx, ApplicationPassword.name == USUAL_NAME)
    return _issue(ctx, USUAL_NAME)


@endpoint("DELETE", "/me/application-password", needs=Right.LOGIN, traits=Trait.GRANTS)
def delete_usual_application_password(ctx: Context) -> Done:
    """Revoke the application password named SiteOps API."""
    _revoke(ctx, ApplicationPassword.name == USUAL_NAME)
    return Done()


def _shown(row: ApplicationPassword) -> ApplicationPasswordRecord:
    facts = {"uuid": row.uuid, "name": row.name, "created": row.created_at, "last_used": row.last_used_at}
    return ApplicationPasswordRecord.model_validate(facts | (row.limits or {}))


def _own(ctx: Context) -> Sequence[ApplicationPassword]:
    own = select(ApplicationPassword).filter_by(user_id=ctx.caller.user_id)
    return ctx.db.scalars(own.order_by(ApplicationPassword.created_at)).all()


def _issue(ctx: Context, name: str, limits: dict[str, Any] | None = None) -> IssuedPassword:
    if len(_own(ctx)) >= MOST_PASSWORDS:
        raise BadRequest(f"You have {MOST_PASSWORDS} application passwords. Delete one.", code="too_many_passwords")
    row, password = issue_application_password(ctx, current_user(ctx), name, limits)
    return IssuedPassword(uuid=row.uuid, name=name, created=row.created_at, password=password)


def _revoke(ctx: Context, which: ColumnElement[bool]) -> None:
    own = delete(ApplicationPassword).filter_by(user_id=ctx.caller.user_id)
    if not ctx.db.scalars(own.where(which).returning(ApplicationPassword.uuid)).all():
        raise BadRequest("You have no such application password.", code="no_such_password")
