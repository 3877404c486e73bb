"""Changes to a user, by an administrator or by that user."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid
from siteops_core.base.mail import Button, Mail, send_mail
from siteops_core.base.signing import sign, signed_value
from siteops_core.base.stored_values import api_url
from siteops_core.organization.accounts.inviting import add_member
from siteops_core.organization.accounts.managing import remove_member
from siteops_core.organization.accounts.members import require_accounts
from siteops_core.organization.accounts.models import Account, Level, Membership
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record
from siteops_core.organization.sign_in.passwords import hash_password, set_password
from siteops_core.organization.sign_in.resets import mail_first_link
from siteops_core.organization.users.identity import add_user, user_named
from siteops_core.organization.users.limits import SiteChoice
from siteops_core.organization.users.models import User
from siteops_core.organization.users.roles import assign_sites, require_another_administrator, role_of, set_role
from siteops_core.organization.users.schemas import Confirmed, InvitedUser, ProfileChange, UserChange
from siteops_core.organization.users.throttle import Limit

CONFIRM_WITHIN = timedelta(days=7)
IF_NOT_YOU = "If this was not you, tell an administrator at once."


@dataclass(frozen=True)
class DeletingUser:
    user: User


def editable_user(ctx: Context, user: User) -> dict[str, Any]:
    account_ids = sorted(ctx.db.scalars(select(Membership.account_id).filter_by(user_id=user.user_id)))
    names = ("name", "first_name", "last_name", "email", "is_admin", "is_staff", "assigned_sites")
    return {name: getattr(user, name) for name in names} | {"account_ids": account_ids}


def create(ctx: Context, new: InvitedUser) -> User:
    user = add_user(ctx, new)
    set_role(ctx, user, new.role)
    assign_sites(ctx, user, new.sites)
    record(ctx, _subject(user), Action.CREATED, f"Added the user {user.username}", role=new.role)
    _set_accounts(ctx, user, new.account_ids)
    mail_first_link(ctx, user)
    return user


def change(ctx: Context, user: User, sent: UserChange) -> None:
    _set_names(user, sent.name, sent.first_name, sent.last_name)
    if sent.email and sent.email != user.email:
        _require_free(ctx, user, sent.email)
        user.email, user.earlier_email = sent.email, None
    if sent.account_ids is not None:
        _set_accounts(ctx, user, sent.account_ids)
    if sent.role and sent.role is not (earlier := role_of(user)):
        set_role(ctx, user, sent.role)
        record(ctx, _subject(user), Action.UPDATED, f"Made {user.username} {sent.role}", old=earlier, new=sent.role)
    if "sites" in sent.model_fields_set and not _are_assigned(user, sent.sites):
        assign_sites(ctx, user, sent.sites)
    record(
        ctx,
        _subject(user),
        Action.UPDATED,
        f"Changed the user {user.username}",
        fields=sorted(sent.sent().keys() - Confirmed.model_fields.keys()),
    )


def _are_assigned(user: User, sites: SiteChoice | None) -> bool:
    """A record that is sent back may name a site or a label that has gone since."""
    return (sites.model_dump(exclude_none=True) if sites else None) == user.assigned_sites


def remove(ctx: Context, user: User) -> None:
    """Their logins, memberships and own records go with the row. What they did stays, as do their provider rows."""
    require_another_administrator(ctx, user, "An administrator can be deleted only by another one.")
    _set_accounts(ctx, user, [])
    record(ctx, _subject(user), Action.DELETED, f"Deleted the user {user.username}")
    ctx.publish(DeletingUser(user))
    ctx.db.delete(user)


def change_profile(ctx: Context, user: User, sent: ProfileChange, session: str) -> None:
    password_hash = sent.new_password and hash_password(sent.new_password)
    _set_names(ctx.locked(user), sent.display_name, sent.first_name, sent.last_name)
    if password_hash:
        set_password(ctx, user, password_hash, keep_session=session)
        said = "Your password was changed, and your other browser sessions have ended."
        send_mail(ctx, [user.earlier_email or user.email], Mail("Your password was changed", [said, IF_NOT_YOU]))
    if sent.email and sent.email != user.email:
        _claim_email(ctx, user, sent.email)


def confirm_email(ctx: Context, token: str) -> User | None:
    if user := claimant(ctx, token):
        user.earlier_email = None
        record(ctx, _subject(user), Action.UPDATED, f"Confirmed the email address of {user.username}", new=user.email)
    return user


def claimant(ctx: Context, token: str) -> User | None:
    user_id, email = signed_value(ctx, "confirm-email", token) or (0, "")
    return ctx.db.scalar(select(User).filter_by(user_id=user_id, email=email))


def _claim_email(ctx: Context, user: User, email: str) -> None:
    """The address is used at once. Until it is confirmed, an invite to it is mailed as a link, as to a newcomer."""
    _require_free(ctx, user, email)
    Limit(f"new addresses of {user.user_id}", 10, timedelta(hours=1)).spend(ctx)
    said = f"Changed the email address of {user.username}"
    record(ctx, _subject(user), Action.UPDATED, said, old=user.email, new=email)
    proven, user.email = user.earlier_email or user.email, email
    user.earlier_email = None if email == proven else proven
    if user.earlier_email:
        token = sign(ctx, "confirm-email", [user.user_id, email], until=now() + CONFIRM_WITHIN)
        link = Button("Confirm the address", api_url(ctx, f"/confirm-email?token={token}"))
        said = f"The user {user.username} has given this address as their own. If that is not you, do nothing."
        send_mail(ctx, [email], Mail("Confirm your email address", [said], button=link))
        send_mail(ctx, [proven], Mail("Your email address was changed", [f"It is now {email}.", IF_NOT_YOU]))


def _require_free(ctx: Context, user: User, email: str) -> None:
    if user_named(ctx, email) not in (None, user):
        raise Invalid("email", f"another user already has {email}")


def _set_names(user: User, name: str | None, first_name: str | None, last_name: str | None) -> None:
    user.name = name or user.name
    user.first_name = user.first_name if first_name is None else first_name
    user.last_name = user.last_name if last_name is None else last_name


def _set_accounts(ctx: Context, user: User, account_ids: Collection[int]) -> None:
    require_accounts(ctx, "account_ids", *account_ids)
    present = set(ctx.db.scalars(select(Membership.account_id).filter_by(user_id=user.user_id)))
    differing = select(Account).where(Account.account_id.in_(present ^ set(account_ids))).order_by(Account.account_id)
    for account in ctx.db.scalars(differing).all():
        if account.account_id in present:
            remove_member(ctx, account, user)
        else:
            add_member(ctx, account, user, Level.FULL)


def _subject(user: User) -> Subject:
    return Subject("user", user.user_id, user.name)
