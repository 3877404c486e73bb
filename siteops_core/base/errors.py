"""Refusals. Any function may raise one; the service turns it into the error body, the command line into a message."""

from collections.abc import Mapping, Sequence

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from siteops_core.base.patterns import rule_of


class SetupError(Exception):
    """The installation cannot start as it is set up. The message tells the operator what to change."""


class Problem(Exception):
    status = 500
    code = "internal_error"

    def __init__(
        self,
        message: str,
        *,
        code: str | None = None,
        status: int | None = None,
        errors: Sequence[str] = (),
        extra: Mapping[str, object] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.code = code or self.code
        self.status = status or self.status
        self.errors = list(errors)
        self.extra = dict(extra or {})
        self.headers = dict(headers or {})

    def body(self) -> dict[str, object]:
        body = {"code": self.code, "message": self.message, "data": {"status": self.status}, **self.extra}
        return {**body, "errors": self.errors} if self.errors else body


class BadRequest(Problem):
    status = 400
    code = "rest_invalid_param"


class Invalid(BadRequest):
    """One field is wrong."""

    def __init__(self, field: str, reason: str, *, code: str | None = None) -> None:
        super().__init__(f"{field}: {reason}", code=code, errors=[f"{field}: {reason}"])


class Forbidden(Problem):
    status = 403
    code = "permission_denied"


class NotFound(Problem):
    status = 404
    code = "not_found"


class Conflict(Problem):
    status = 409
    code = "conflict"


def invalid_input(error: ValidationError, whole: str = "body") -> BadRequest:
    """Name each wrong field, without repeating its value, which may be a secret."""
    faults = error.errors(include_url=False, include_input=False)[:20]
    sentences = [f"{'.'.join(map(str, fault['loc'])) or whole}: {_reason(fault)}" for fault in faults]
    missing = any(fault["type"] == "missing" for fault in faults)
    return BadRequest("; ".join(sentences), code="rest_missing_callback_param" if missing else None, errors=sentences)


def _reason(fault: ErrorDetails) -> str:
    if fault["type"] == "model_type":
        return "must be an object"  # Pydantic would name our class.
    return rule_of(fault.get("ctx", {}).get("pattern")) or fault["msg"].removeprefix("Value error, ")
