"""Hover has no API, so this signs in as its web pages do."""

import re
from datetime import timedelta
from typing import Any

import pyotp
from pydantic import SecretStr, field_validator

from siteops_core.sdk import CredentialsRefused, HttpClient, Reply, State, Values

SESSION_LASTS = timedelta(hours=48)
PAUSE_AFTER_REFUSAL = timedelta(minutes=30)
"""Repeated sign-ins get an account throttled."""


class SignIn(Values):
    username: str
    """The account's user name."""
    password: SecretStr
    """Its password."""
    totp_secret: SecretStr | None = None
    """The base32 secret of its authenticator app."""

    @field_validator("totp_secret")
    @classmethod
    def _base32(cls, secret: SecretStr | None) -> SecretStr | None:
        if not secret:
            return None
        letters = secret.get_secret_value().replace(" ", "")
        try:
            pyotp.TOTP(letters).now()
        except ValueError:
            raise ValueError("must be the base32 secret, not a six-digit code") from None
        return SecretStr(letters)


def sign_in(http: HttpClient, login: SignIn, state: State) -> str:
    """The Cookie header of a new session."""
    if refusal := state.get("refusal"):
        raise CredentialsRefused(refusal, provider=http.name)
    cookies: dict[str, str] = {}

    def call(method: str, path: str, body: Any = None) -> Reply:
        headers = {"Cookie": _header(cookies)} if cookies else {}
        reply = http.request(method, path, json=body, headers=headers, accept=[401, 403])
        cookies.update(re.findall(r"\b(hover_session|hoverauth)=([^;,\s]+)", reply.headers.get("Set-Cookie", "")))
        return reply

    call("GET", "/signin")
    reply = call(
        "POST", "/signin/auth.json", {"username": login.username, "password": login.password.get_secret_value()}
    )
    wants_code = reply.status == 200 and reply.read(dict[str, Any]).get("status") == "need_2fa"
    if wants_code and login.totp_secret:
        call("POST", "/signin/auth2.json", {"code": pyotp.TOTP(login.totp_secret.get_secret_value()).now()})
    if "hoverauth" not in cookies:
        cause = "It wants a code: add totp_secret" if wants_code and not login.totp_secret else "Check the credentials"
        refusal = f"Hover refused the sign-in. {cause}, or use Hover's own site. The next try is in 30 minutes."
        state.set("refusal", refusal, lasts=PAUSE_AFTER_REFUSAL)
        raise CredentialsRefused(refusal, provider=http.name)
    state.set("cookie", _header(cookies), lasts=SESSION_LASTS)
    return _header(cookies)


def _header(cookies: dict[str, str]) -> str:
    return "; ".join(f"{name}={value}" for name, value in cookies.items())
