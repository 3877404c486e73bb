"""The words that all of the security features share."""

from enum import StrEnum
from typing import Annotated

from pydantic import BeforeValidator

from siteops_core.base.errors import BadRequest
from siteops_core.base.schemas import Input, Text, blank_is
from siteops_core.wordpress.components import ComponentType


class Severity(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    CRITICAL = "critical"

    @property
    def rank(self) -> int:
        """From 1 for low to 4 for critical."""
        return _RANKS[self]


_RANKS = {severity: rank for rank, severity in enumerate(Severity, 1)}
SERIOUS = (Severity.CRITICAL, Severity.HIGH)
AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)


class Named(Input):
    """One version of one component."""

    slug: Text = ""
    version: Text = ""
    type: Annotated[ComponentType, AnyCase, blank_is(ComponentType.PLUGIN)] = ComponentType.PLUGIN

    def require(self, *fields: str, code: str) -> None:
        if missing := [name for name in fields if not getattr(self, name)]:
            errors = [f"{name}: is required" for name in missing]
            raise BadRequest(f"Send {' and '.join(missing)}.", code=code, errors=errors)
