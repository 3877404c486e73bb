"""Inviting people into an account. A known user joins at once; anyone else is mailed a link that works once."""

import secrets
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Conflict, NotFound
from siteops_core.base.mail import Button, Mail, send_mail
from siteops_core.base.secrets import token_hash
from siteops_core.base.stored_values import api_url
from siteops_core.organization.accounts.managing import change_level, subject_of
from siteops_core.organization.accounts.members import join, owner_id, set_level
from siteops_core.organization.accounts.models import Account, Invite, Level
from siteops_core.organization.accounts.schemas import InviteKey
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.organization.configuration.reading import configuration
from siteops_core.organization.users.identity import current_user, holder_of
from siteops_core.organization.users.models import User
from siteops_core.organization.users.throttle import Limit

LIFETIME = timedelta(days=14)
INVITABLE = (Level.FULL, Level.SITES_ONLY, Level.DOMAINS_ONLY)
NO_SUCH_INVITE = "This invite has been used, has expired or was withdrawn. Ask for a new one."


def is_open() -> ColumnElement[bool]:
    return Invite.created_at > now() - LIFETIME


def invite(ctx: Context, account: Account, email: str, level: Level) -> str:
    """Returns what happened, as a sentence. A member's level never changes by it."""
    if not ctx.caller.is_admin:
        Limit(f"invites by {ctx.caller.user_id}", 100, timedelta(hours=1)).spend(ctx)
    if user := holder_of(ctx, email):
        return admit(ctx, account, user, level)
    token = secrets.token_hex(24)
    replaced = (Invite.email == email) | ~is_open()
    ctx.db.execute(delete(Invite).where(Invite.account_id == account.account_id, replaced))
    ctx.db.add(Invite(account_id=account.account_id, email=email, level=level, token_hash=token_hash(token)))
    said = f"{current_user(ctx).name} has invited you to {account.name} on {configuration(ctx).name}."
    link = Button("Accept the invite", api_url(ctx, f"/sign-up?account={account.account_id}&token={token}"))
    lasts = f"The link works once, for {LIFETIME.days} days."
    send_mail(ctx, [email], Mail(f"You are invited to {account.name}", [said, lasts], button=link))
    record(ctx, subject_of(account), Action.INVITED, f"Invited {email} to {account.name}", email=email, level=level)
    return f"Sent an invite to {email}."


def invite_owner(ctx: Context, account: Account, email: str) -> str:
    if owner_id(ctx, ctx.locked(account).account_id):
        raise Conflict(f"{account.name} has an owner. Make another member the owner instead.", code="has_owner")
    if (user := holder_of(ctx, email)) is None:
        return invite(ctx, account, email, Level.OWNER)
    admit(ctx, account, user, Level.FULL)
    change_level(ctx, account, user, Level.OWNER)
    return f"{user.email} now owns {account.name}."


def admit(ctx: Context, account: Account, user: User, level: Level) -> str:
    if not add_member(ctx, account, user, level):
        return f"{user.email} is already a member of {account.name}."
    said = f"{current_user(ctx).name} has given you access to {account.name}."
    link = Button(f"Open {configuration(ctx).name}", api_url(ctx, "/welcome"))
    send_mail(ctx, [user.email], Mail(f"You now have access to {account.name}", [said], button=link))
    return f"{user.email} now has access to {account.name}."


def add_member(ctx: Context, account: Account, user: User, level: Level) -> bool:
    if is_new := join(ctx, account.account_id, user.user_id, level):
        ctx.db.execute(delete(Invite).filter_by(account_id=account.account_id, email=user.email))
        said = f"Gave {user.email} access to {account.name}"
        record(ctx, subject_of(account), Action.INVITED, said, email=user.email, level=level)
    return is_new


def open_invite(ctx: Context, key: InviteKey) -> Invite:
    if not (key.account and key.token):
        raise BadRequest("Send account and token, as they are in the invite's link.", code="missing_params")
    wanted = select(Invite).filter_by(account_id=key.account, token_hash=token_hash(key.token)).where(is_open())
    if found := ctx.db.scalar(wanted):
        return found
    raise NotFound(NO_SUCH_INVITE)


def accept(ctx: Context, offer: Invite, user: User) -> None:
    used = delete(Invite).where(Invite.invite_id == offer.invite_id).returning(Invite.invite_id)
    if ctx.db.scalar(used) is None:
        raise NotFound(NO_SUCH_INVITE)
    account = ctx.db.get_one(Account, offer.account_id)
    is_new = join(ctx, account.account_id, user.user_id, Level.FULL if offer.level is Level.OWNER else offer.level)
    if offer.level is Level.OWNER and not owner_id(ctx, ctx.locked(account).account_id):
        set_level(ctx, account, user.user_id, Level.OWNER)
    if is_new:
        said = f"{user.name} accepted the invite to {account.name}"
        record(ctx, subject_of(account), Action.UPDATED, said, email=offer.email, level=offer.level)


def withdraw(ctx: Context, account: Account, offer: Invite) -> None:
    record(ctx, subject_of(account), Action.UPDATED, f"Withdrew the invite of {offer.email}", email=offer.email)
    ctx.db.delete(offer)
