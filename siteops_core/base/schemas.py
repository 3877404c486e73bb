"""The base classes of what clients send and get, and the field types that they share."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Literal
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    StringConstraints,
    ValidationInfo,
    model_validator,
)
from pydantic_core import from_json

from siteops_core.base.clock import as_text, as_unix
from siteops_core.base.known_fields import FromClient, field_names
from siteops_core.base.patterns import NoNul

LARGEST_NUMBER = 2**53 - 1


class Input(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)
    ignored: ClassVar[tuple[str, ...]] = ()
    """Fields that a client may send to no effect, such as the label that it read beside an id."""

    @model_validator(mode="before")
    @classmethod
    def _only_known_fields(cls, sent: Any, info: ValidationInfo) -> Any:
        if isinstance(info.context, FromClient) and isinstance(sent, dict) and cls.model_config.get("extra") != "allow":
            info.context.check(sent, field_names(cls), cls.ignored)
        return sent

    def sent(self) -> dict[str, Any]:
        """The fields that the client gave, for a change that keeps the others."""
        return {name: getattr(self, name) for name in type(self).model_fields if name in self.model_fields_set}

    def over(self, stored: Mapping[str, Any]) -> dict[str, Any]:
        """`stored` with the fields that the client gave, as JSON values."""
        return merged(stored, self.model_dump(mode="json", exclude_unset=True))


def merged(stored: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """What is left out stays, inside an object too. A list is one value."""
    result = dict(stored)
    for name, value in changes.items():
        before = result.get(name)
        result[name] = merged(before, value) if isinstance(before, dict) and isinstance(value, dict) else value
    return result


class Reply(BaseModel):
    model_config = ConfigDict(defer_build=True, from_attributes=True, json_schema_serialization_defaults_required=True)


class Done(Reply):
    success: Literal[True] = True


class Said(Done):
    message: str


class Link(Reply):
    url: str


class Content(Reply):
    content: str


def unwrapped(sent: Any, name: str) -> Any:
    """For a body that may also come as `{name: {...}}`. What stands beside the wrapper is not dropped."""
    if not (isinstance(sent, dict) and isinstance(sent.get(name), dict)):
        return sent
    return {key: value for key, value in sent.items() if key != name} | sent[name]


def if_given() -> Any:
    """The default of a reply field that is left out, not sent as null, when it has no value."""
    return Field(default=None, exclude_if=lambda value: value is None)


def _not_a_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


def _one_line(text: str) -> str:
    if re.search(r"[\x00-\x1f\x7f\x85\u2028\u2029]", text):
        raise ValueError("must not hold line breaks or control characters")
    return text


def _email(text: str) -> str:
    if not re.fullmatch(r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w-]+(\.[\w-]+)*", text) or "=?" in text:
        raise ValueError("must be an email address")
    return text


def _emails(text: str) -> str:
    addresses = [each.strip() for each in text.split(",") if each.strip()]
    if len(addresses) > 10:
        raise ValueError("must be at most 10 email addresses")
    return ", ".join(map(_email, addresses))


def _decoded(value: object) -> object:
    if not isinstance(value, str):
        return value
    try:
        return from_json(value, allow_inf_nan=False)
    except ValueError as error:
        raise ValueError(f"is not valid JSON ({error})") from None


def _in_utc(moment: datetime) -> datetime:
    if not 1970 <= moment.year <= 9000:
        raise ValueError("must lie between the years 1970 and 9000")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def blank_is(default: object) -> BeforeValidator:
    return BeforeValidator(lambda value: default if value in ("", None) else value)


BlankIsNone = BeforeValidator(lambda value: None if value == "" else value)
BlankIsEmptyList = BeforeValidator(lambda value: [] if value in ("", None) else value)
NumberAsText = BeforeValidator(lambda value: str(value) if type(value) in (int, float) else value)
OneOrMany = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
FromJsonText = BeforeValidator(_decoded)

Id = Annotated[int, Field(ge=1, le=LARGEST_NUMBER), BeforeValidator(_not_a_flag)]
OptionalId = Annotated[Id | None, BeforeValidator(lambda value: None if value in ("", "0", 0) else value)]
Ids = Annotated[list[Id], Field(max_length=30_000), BlankIsEmptyList]
Count = Annotated[int, Field(ge=0, le=LARGEST_NUMBER), BeforeValidator(_not_a_flag)]
Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=255), AfterValidator(_one_line)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=255), AfterValidator(_one_line)]
Email = Annotated[str, StringConstraints(strip_whitespace=True, max_length=254), AfterValidator(_email)]
Emails = Annotated[str, Field(max_length=2000), AfterValidator(_emails)]
Secret = Annotated[str, Field(max_length=20_000), NoNul]
Moment = Annotated[datetime, AfterValidator(_in_utc)]

TimeText = Annotated[datetime, PlainSerializer(as_text, return_type=str)]
UnixTime = Annotated[datetime, PlainSerializer(as_unix, return_type=int)]


NullIsBlank = BeforeValidator(lambda value: "" if value is None else value)
Text = Annotated[Line, NumberAsText, NullIsBlank]
Flag = Annotated[bool, BeforeValidator(lambda value: value or False)]


def _time_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        raise ValueError("must be a time zone such as Europe/Berlin") from None


TimeZone = Annotated[Name, AfterValidator(_time_zone)]


def or_records_with(key: str) -> BeforeValidator:
    """For a list whose items may also come as whole records."""

    def bare(value: object) -> object:
        return [each.get(key) if isinstance(each, dict) else each for each in value] if type(value) is list else value

    return BeforeValidator(bare)
