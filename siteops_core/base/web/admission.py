"""Whether a caller's role, and the limits of their password, let them call an endpoint at all."""

import re
from datetime import datetime
from typing import Any

from pydantic_core import from_json, to_json

from siteops_core.base.caller import UNLIMITED, Caller, Right, Scope
from siteops_core.base.errors import Forbidden
from siteops_core.base.web.endpoints import Endpoint, Trait

SECRET_FIELD = re.compile(
    r"(^|_)(password|secret|token|api_key|access_key|private_key|license_key)(_key)?$"
    r"|^(auth|credentials|environment_vars|package_url|scheduled_scripts)$",
    re.IGNORECASE,
)
_CANNOT_GRANT = "has limits, so it cannot change who has access"


def refusal(caller: Caller, endpoint: Endpoint) -> Forbidden | None:
    limits = caller.limits
    if limits.sites and not endpoint.is_by_site and endpoint.needs is not Right.PUBLIC:
        return _limited("is limited to some sites, and this reaches beyond them")
    if endpoint.needs is Right.ADMIN and not caller.is_admin:
        reason = "with a password that is not limited to some sites" if limits.sites else ""
        return Forbidden(f"Only an administrator may do this{reason and ', '}{reason}.", code="rest_forbidden")
    if endpoint.needs is Right.STAFF and not (caller.has_all_sites or (caller.is_staff and endpoint.is_by_site)):
        return Forbidden("Only an administrator, or staff who have all sites, may do this.", code="rest_forbidden")
    if limits is UNLIMITED:
        return None
    if Trait.GRANTS in endpoint.traits:
        return _limited(_CANNOT_GRANT)
    if limits.read_only and not endpoint.only_reads:
        return _limited("is read-only")
    if limits.read_only and Trait.SECRET in endpoint.traits:
        return _limited("is read-only, and the reply may hold secrets")
    is_exempt = Trait.ANY_SCOPE in endpoint.traits or endpoint.needs is Right.PUBLIC
    return None if is_exempt else out_of_scope(caller, endpoint.scope)


def out_of_scope(caller: Caller, scope: Scope) -> Forbidden | None:
    if caller.limits.scopes is None or scope in caller.limits.scopes:
        return None
    return _limited(f"lacks the scope {scope}")


def require_scope(caller: Caller, scope: Scope) -> None:
    """For a route that also does the work of another area."""
    if refused := out_of_scope(caller, scope):
        raise refused


def require_may_grant(caller: Caller) -> None:
    """`Trait.GRANTS`, for a route where only some bodies change who has access."""
    if caller.limits is not UNLIMITED:
        raise _limited(_CANNOT_GRANT)


def require_valid_until(caller: Caller, moment: datetime) -> None:
    if caller.limits.expires_at and caller.limits.expires_at <= moment:
        raise _limited("expires before that time")


def _limited(reason: str) -> Forbidden:
    return Forbidden(f"This application password {reason}.", code="password_limited")


def without_secrets(reply: bytes) -> bytes:
    return to_json(redacted(from_json(reply)))


def redacted(value: Any) -> Any:
    """By the names of the fields, so that it also covers what an ingest client has put into `details`.

    A view that sends a field under another name must call this first.
    """
    if isinstance(value, list):
        return [redacted(each) for each in value]
    if not isinstance(value, dict):
        return value
    return {
        name: type(each)() if isinstance(each, str | list | dict) and SECRET_FIELD.search(name) else redacted(each)
        for name, each in value.items()
    }
