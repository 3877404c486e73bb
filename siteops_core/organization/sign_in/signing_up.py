"""Becoming a user by an invite. Its link proves that the address is the visitor's."""

from dataclasses import replace

from pyramid.request import Request

from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict
from siteops_core.organization.accounts.inviting import accept, open_invite
from siteops_core.organization.accounts.schemas import InviteKey
from siteops_core.organization.sign_in.locations import locate, trust
from siteops_core.organization.sign_in.passwords import hash_password, set_password
from siteops_core.organization.sign_in.sessions import Cookie, start_session
from siteops_core.organization.users.identity import NewUser, add_user, holder_of, user_named
from siteops_core.organization.users.models import User


def sign_up(ctx: Context, request: Request, key: InviteKey, password: str) -> Cookie:
    offer = open_invite(ctx, key)
    if holder_of(ctx, offer.email):
        raise Conflict("This address has a login already. Sign in, and accept the invite.", code="user_exists")
    password_hash = hash_password(password)
    ctx.take_write_lock()
    _take_back(ctx, offer.email)
    user = add_user(ctx, NewUser.model_construct(login=offer.email, email=offer.email))
    ctx.caller = replace(user.as_caller, in_dashboard=True)
    accept(ctx, offer, user)
    set_password(ctx, user, password_hash)
    trust(ctx, user.user_id, locate(ctx).key)
    return start_session(ctx, request, user)


def _take_back(ctx: Context, email: str) -> None:
    """Someone who has only claimed the address goes back to their own."""
    claimant: User | None = user_named(ctx, email)
    if claimant and claimant.earlier_email and claimant.email == email:
        claimant.email, claimant.earlier_email = claimant.earlier_email, None
        ctx.db.flush()
