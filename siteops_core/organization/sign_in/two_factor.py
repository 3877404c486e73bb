"""Time-based codes, and the recovery codes that stand in for a lost device. Each code works once."""

import re
import secrets

import pyotp
from sqlalchemy import delete

from siteops_core.base.clock import as_unix, now
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Invalid
from siteops_core.base.mail import Mail, send_mail
from siteops_core.base.secrets import same_secret, token_hash
from siteops_core.organization.configuration.reading import configuration
from siteops_core.organization.sign_in.models import Credentials, LocationCheck
from siteops_core.organization.sign_in.passwords import locked_credentials
from siteops_core.organization.users.models import User

STEP_SECONDS = 30
RECOVERY_CODES = 10
UNMISTAKABLE = "abcdefghjkmnpqrstuvwxyz23456789"


def is_on(ctx: Context, user: User) -> bool:
    credentials = ctx.db.get(Credentials, user.user_id)
    return bool(credentials and credentials.totp_secret)


def offer_secret(ctx: Context, user: User) -> str:
    """Returns its `otpauth:` URL. Until a code proves it, an earlier secret stays in force."""
    secret = locked_credentials(ctx, user).pending_totp_secret = pyotp.random_base32()
    return pyotp.TOTP(secret).provisioning_uri(user.email, issuer_name=configuration(ctx).name)


def turn_on(ctx: Context, user: User, code: str) -> list[str]:
    """Returns the recovery codes, which cannot be had again."""
    credentials = locked_credentials(ctx, user)
    if not credentials.pending_totp_secret:
        raise BadRequest("No secret is waiting. Call POST /me/tfa_activate first.", code="tfa_not_started")
    if (step := _step_of(credentials.pending_totp_secret, _bare(code))) is None:
        raise Invalid("token", "is not the current code. Check the device's clock", code="invalid_code")
    codes = [_recovery_code() for _ in range(RECOVERY_CODES)]
    credentials.totp_secret, credentials.pending_totp_secret = credentials.pending_totp_secret, ""
    credentials.last_totp_step = step
    credentials.recovery_code_hashes = [token_hash(_bare(each)) for each in codes]
    ctx.db.execute(delete(LocationCheck).filter_by(user_id=user.user_id))
    return codes


def turn_off(ctx: Context, user: User) -> None:
    credentials = locked_credentials(ctx, user)
    if credentials.totp_secret:
        said = "Signing in no longer needs a code. If you did not ask for this, change your password now."
        send_mail(ctx, [user.email], Mail("Two-factor sign-in was turned off", [said]))
    credentials.totp_secret = credentials.pending_totp_secret = ""
    credentials.recovery_code_hashes = []


def use_code(credentials: Credentials, code: str) -> bool:
    """`credentials` must be locked."""
    step, as_recovery = _step_of(credentials.totp_secret, _bare(code)), token_hash(_bare(code))
    if step is not None and step > credentials.last_totp_step:
        credentials.last_totp_step = step
        return True
    if as_recovery in credentials.recovery_code_hashes:
        credentials.recovery_code_hashes = [each for each in credentials.recovery_code_hashes if each != as_recovery]
        return True
    return False


def _step_of(secret: str, code: str) -> int | None:
    """The device's clock may be one step off."""
    present, generator = as_unix(now()) // STEP_SECONDS, pyotp.HOTP(secret)
    return next((step for step in (present + 1, present, present - 1) if same_secret(code, generator.at(step))), None)


def _recovery_code() -> str:
    return "-".join("".join(secrets.choice(UNMISTAKABLE) for _ in range(4)) for _ in range(4))


def _bare(code: str) -> str:
    return re.sub(r"[\s-]", "", code).lower()
