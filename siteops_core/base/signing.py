"""Tokens for links that carry their own proof, and need no row in the database."""

import base64
import hmac
from datetime import datetime
from typing import Any

from pydantic_core import from_json, to_json

from siteops_core.base.clock import as_unix, now
from siteops_core.base.context import Context
from siteops_core.base.secrets import same_secret
from siteops_core.base.stored_values import stored_value


def sign(ctx: Context, purpose: str, value: object, *, until: datetime | None) -> str:
    """Anyone can read `value` from the token; only we can make one."""
    payload = base64.urlsafe_b64encode(to_json([value, until and as_unix(until)])).decode().rstrip("=")
    return f"{payload}.{_signature(ctx, purpose, payload)}"


def signed_value(ctx: Context, purpose: str, token: str) -> Any:
    """None if the token is forged, expired, or made for another purpose."""
    payload, _, signature = token.partition(".")
    if not same_secret(signature, _signature(ctx, purpose, payload)):
        return None
    value, until = from_json(base64.urlsafe_b64decode(payload + "=="))
    return value if until is None or as_unix(now()) < until else None


def _signature(ctx: Context, purpose: str, payload: str) -> str:
    key: str = stored_value(ctx, "signing_key")
    return hmac.new(key.encode(), f"{purpose}\n{payload}".encode(), "sha256").hexdigest()
