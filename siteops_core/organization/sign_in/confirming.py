"""A browser that was left open must not be enough to take its user's sign-in over."""

from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden
from siteops_core.organization.sign_in.passwords import is_password, locked_credentials
from siteops_core.organization.sign_in.two_factor import use_code
from siteops_core.organization.users.identity import current_user
from siteops_core.organization.users.schemas import Confirmed
from siteops_core.organization.users.throttle import Limit


def confirm_identity(ctx: Context, sent: Confirmed) -> None:
    """For a `calls_out` view, before it changes anything. An application password is proof enough by itself."""
    if not ctx.caller.in_dashboard:
        return
    if not (sent.current_password or sent.tfa_code):
        raise Forbidden("Give your current password to do this.", code="confirmation_needed")
    guesses = Limit(f"confirmations of {ctx.caller.user_id}", 10)
    guesses.spend(ctx)
    ctx.call_out()
    credentials = locked_credentials(ctx, current_user(ctx))
    if sent.current_password:
        is_right = is_password(sent.current_password, credentials.password_hash)
    else:
        is_right = bool(credentials.totp_secret) and use_code(credentials, sent.tfa_code)
    if not is_right:
        wrong = (
            "That is not your current password." if sent.current_password else "That code is wrong, or has been used."
        )
        raise Forbidden(wrong, code="confirmation_failed")
    guesses.refund(ctx)
