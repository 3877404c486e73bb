"""The steps of a sign-in: the password, and then a code or a known location."""

from datetime import timedelta

from pyramid.request import Request

from siteops_core.base.context import Context
from siteops_core.base.errors import Problem
from siteops_core.organization.sign_in.location_checks import ask_by_mail
from siteops_core.organization.sign_in.locations import is_trusted, locate
from siteops_core.organization.sign_in.models import Credentials
from siteops_core.organization.sign_in.passwords import is_password, locked_credentials
from siteops_core.organization.sign_in.schemas import NextStep, SignedIn, SignInFields
from siteops_core.organization.sign_in.sessions import remembered_browser, start_session
from siteops_core.organization.sign_in.two_factor import use_code
from siteops_core.organization.users.identity import user_named
from siteops_core.organization.users.models import User
from siteops_core.organization.users.throttle import Limit, network_of


class LoginFailed(Problem):
    status = 401
    code = "login_failed"

    def __init__(self) -> None:
        super().__init__("Login failed. Check the username and the password.")


def sign_in(ctx: Context, request: Request, sent: SignInFields) -> SignedIn | NextStep:
    """`ctx` must be one that may call out: the attempt is committed before the password is judged."""
    user = user_named(ctx, sent.user_login)
    stored = user and ctx.db.get(Credentials, user.user_id)
    password_hash = stored.password_hash if stored else ""
    limits = _password_limits(ctx, request, sent.user_login.lower(), user)
    for limit in limits:
        limit.spend(ctx)
    ctx.call_out()
    if not is_password(sent.user_password, password_hash) or user is None:
        raise LoginFailed
    for limit in limits:
        limit.refund(ctx)
    ctx.call_out()

    credentials = locked_credentials(ctx, user)
    if credentials.password_hash != password_hash:
        raise LoginFailed
    if credentials.totp_secret:
        if not sent.tfa_code:
            return NextStep(info="Enter the code from your authenticator app, or a recovery code.", next="tfa_code")
        _require_code(ctx, credentials, sent.tfa_code)
    elif not is_trusted(ctx, user.user_id, location := locate(ctx)):
        ask_by_mail(ctx, user, location)
        return NextStep(info="This is a new location. Finish with the link that we have mailed you.", next="mail")
    return SignedIn(message="Logged in.", nonce=start_session(ctx, request, user).nonce)


def _password_limits(ctx: Context, request: Request, login: str, user: User | None) -> list[Limit]:
    """They go by the name as it was typed, so they are the same whether or not the user exists."""
    if browser := remembered_browser(ctx, request, user):
        return [Limit(f"passwords in browser {browser}", 10)]
    return [
        Limit(f"passwords from {network_of(ctx)}", 100),
        Limit(f"passwords from {network_of(ctx)} for {login}", 10),
        Limit(f"passwords for {login}", 100, timedelta(hours=1)),
    ]


def _require_code(ctx: Context, credentials: Credentials, code: str) -> None:
    """Only someone with the password gets this far, and a new password starts a new count."""
    guesses = Limit(f"codes after {credentials.password_hash}", 10, timedelta(hours=1))
    guesses.refuse_if_reached(ctx)
    if not use_code(credentials, code):
        guesses.count(ctx)
        ctx.call_out()  # The count is committed with the lock still held, so no parallel guess slips past it.
        raise Problem("That code is wrong, or has been used.", code="invalid_code", status=401)
