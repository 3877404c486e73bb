import re

import segno
from pyramid.request import Request

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Forbidden, Invalid
from siteops_core.base.schemas import Done
from siteops_core.base.web.endpoints import Trait, endpoint
from siteops_core.organization.sign_in import two_factor
from siteops_core.organization.sign_in.confirming import confirm_identity
from siteops_core.organization.sign_in.resets import mail_reset_link
from siteops_core.organization.sign_in.schemas import (
    Code,
    CreateAccount,
    LoginCommand,
    NextStep,
    Nonce,
    Reset,
    SessionChoice,
    Sessions,
    SessionsEnded,
    SignedIn,
    SignIn,
    SignOut,
    TwoFactorOn,
    TwoFactorSecret,
)
from siteops_core.organization.sign_in.session_list import session_records
from siteops_core.organization.sign_in.sessions import (
    Cookie,
    current_session,
    end_sessions,
    refuse_other_sites,
    sign_out,
)
from siteops_core.organization.sign_in.signing_in import sign_in
from siteops_core.organization.sign_in.signing_up import sign_up
from siteops_core.organization.users.identity import current_user
from siteops_core.organization.users.schemas import Confirmed


@endpoint("POST", "/login", needs=Right.PUBLIC, calls_out=True, body_limit=64 * 1024)
def log_in(ctx: Context, request: Request, body: LoginCommand) -> SignedIn | NextStep | Done:
    """Sign in or out, ask for a password reset, or sign up by an invite."""
    refuse_other_sites(ctx, request)
    match body:
        case SignIn():
            return sign_in(ctx, request, body.login)
        case CreateAccount():
            nonce = sign_up(ctx, request, body.invite, body.login.password).nonce
            return SignedIn(message="Signed up and logged in.", nonce=nonce)
        case Reset():
            mail_reset_link(ctx, body.login.user_login)
        case SignOut():
            if not ctx.caller.in_dashboard and Cookie.of(request).holder(ctx):
                raise Forbidden("Send the session's nonce as X-WP-Nonce.", code="rest_forbidden", status=401)
            sign_out(ctx, request)
    return Done()


@endpoint("GET", "/login/nonce", needs=Right.PUBLIC)
def get_nonce(ctx: Context, request: Request) -> Nonce:
    """The nonce of the cookie's session, for one of the service's own pages after a reload."""
    refuse_other_sites(ctx, request)
    if not (cookie := Cookie.of(request)).holder(ctx):
        raise Forbidden("Sign in first.", code="rest_forbidden", status=401)
    return Nonce(nonce=cookie.nonce)


@endpoint("POST", "/me/tfa_activate", needs=Right.LOGIN, calls_out=True, traits=Trait.GRANTS)
def start_two_factor(ctx: Context, body: Confirmed) -> TwoFactorSecret:
    """Make a secret for an authenticator app, as an `otpauth:` URL. Confirm it with `POST /me/tfa_validate`."""
    if two_factor.is_on(ctx, current_user(ctx)):
        confirm_identity(ctx, body)
    url = two_factor.offer_secret(ctx, current_user(ctx))
    return TwoFactorSecret(url=url, qr_code=segno.make_qr(url).svg_data_uri(light="white", omitsize=True))


@endpoint("POST", "/me/tfa_validate", needs=Right.LOGIN, traits=Trait.GRANTS)
def turn_on_two_factor(ctx: Context, body: Code) -> TwoFactorOn:
    """Confirm the new secret with a code from the app, which turns two-factor sign-in on."""
    return TwoFactorOn(recovery_codes=two_factor.turn_on(ctx, current_user(ctx), body.token))


@endpoint("POST", "/me/tfa_deactivate", needs=Right.LOGIN, calls_out=True, traits=Trait.GRANTS)
def turn_off_two_factor(ctx: Context, body: Confirmed) -> Done:
    """Turn two-factor sign-in off."""
    confirm_identity(ctx, body)
    two_factor.turn_off(ctx, current_user(ctx))
    return Done()


@endpoint("GET", "/sessions", needs=Right.LOGIN)
def list_sessions(ctx: Context, request: Request) -> Sessions:
    """The caller's browser sessions: the current one, and then the newest first."""
    return Sessions(sessions=session_records(ctx, current_session(ctx, request)))


@endpoint("DELETE", "/sessions", needs=Right.LOGIN, traits=Trait.GRANTS)
def delete_sessions(ctx: Context, request: Request, body: SessionChoice) -> SessionsEnded:
    """End one other browser session, or all of them."""
    if not (body.all_others or re.fullmatch(r"[0-9a-f]{64}", body.hash)):
        raise Invalid("hash", "must be a session's hash, unless all_others is true", code="invalid_hash")
    current = current_session(ctx, request)
    ended = end_sessions(ctx, current_user(ctx).user_id, keep=current, only=None if body.all_others else body.hash)
    if not (ended or body.all_others):
        raise BadRequest("You have no other session with this hash.", code="not_destroyed")
    return SessionsEnded(destroyed=ended, sessions=session_records(ctx, current))
