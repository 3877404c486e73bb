"""What is applied to a new site. The installation has one set, and so has each account."""

from typing import Annotated

from pydantic import BeforeValidator, ConfigDict, Field, TypeAdapter, field_validator

from siteops_core.base.patterns import matching
from siteops_core.base.schemas import BlankIsEmptyList, Email, Ids, Input, Line, Name

_NullIsBlank = BeforeValidator(lambda value: "" if value is None else value)
_EMAIL: TypeAdapter[str] = TypeAdapter(Email)


class DefaultUser(Input):
    """A WordPress user that each new site gets."""

    username: Name
    email: Email
    first_name: Annotated[Line, _NullIsBlank] = ""
    last_name: Annotated[Line, _NullIsBlank] = ""
    role: Name = "administrator"


class Defaults(Input):
    """Keys that are not listed here, such as a host's own, are kept as they are sent."""

    model_config = ConfigDict(extra="allow")

    email: Annotated[Line, _NullIsBlank] = ""
    """The site's administration address."""
    timezone: Annotated[
        Line, matching(r"^[A-Za-z0-9_+/.:-]*$", "must be a time zone such as Europe/Berlin"), _NullIsBlank
    ] = ""
    recipes: Ids = []
    users: Annotated[list[DefaultUser], Field(max_length=100), BlankIsEmptyList] = []

    @field_validator("email")
    @classmethod
    def _address_or_blank(cls, email: str) -> str:
        return email and _EMAIL.validate_python(email)
