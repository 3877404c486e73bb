"""What a collector reports, checked and bounded. A bad value is dropped or cut short, and spoils nothing else."""

from contextlib import suppress
from itertools import islice
from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    OnErrorOmit,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

MOST_COMPONENTS = 2_000
MOST_USERS = 100_000
MOST_PATHS = 10_000
SESSIONS_ERROR = "sessions_error"
"""In the details: why the last sync could not tell who can take the site over."""
TAKEOVER_CAPABILITIES = (
    *("create_users", "edit_users", "delete_users", "remove_users", "promote_users"),
    *("install_plugins", "update_plugins", "activate_plugins", "edit_plugins"),
    *("install_themes", "edit_themes", "update_core", "manage_options"),
)

T = TypeVar("T")


def _none_when_bad(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError:
        return None


def _cut(length: int) -> BeforeValidator:
    return BeforeValidator(lambda value: str(value)[:length] if type(value) in (str, int, float) else "")


def at_most(count: int) -> BeforeValidator:
    """Keep the first `count` items of a list or a map."""

    def shorten(value: Any) -> Any:
        if isinstance(value, dict):
            return dict(islice(value.items(), count))
        return value[:count] if isinstance(value, list) else value

    return BeforeValidator(shorten)


def _web_address(url: str) -> str:
    with suppress(ValueError):
        if urlsplit(url).port != 0 and url.isprintable():
            return url
    raise ValueError("not a web address")


Maybe = Annotated[T | None, WrapValidator(_none_when_bad)]
Text = Annotated[str, _cut(255)]
Version = Annotated[str, _cut(64)]
Name = Annotated[str, Field(min_length=1, max_length=255)]
FilePath = Annotated[str, Field(max_length=4096)]
Sha256 = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
Count = Annotated[int, Field(ge=0, lt=2**63)]
Digits = Annotated[str, Field(pattern=r"^[0-9]{1,18}$")]
Word = Annotated[str, Field(pattern=r"^[\w.-]{1,64}$")]
HomeUrl = Annotated[
    str,
    Field(max_length=255, pattern=r"""^(?i:https?)://(\w[\w.-]*|\[[0-9a-fA-F:]+\])(:[0-9]+)?(/[^\s<>"\\?#]*)?$"""),
    AfterValidator(_web_address),
]


class Reading(BaseModel):
    """A record from a site. Unknown keys are dropped."""

    model_config = ConfigDict(coerce_numbers_to_str=True, hide_input_in_errors=True)


class Component(Reading):
    name: Name
    title: Text = ""
    status: Literal["active", "inactive", "active-network", "must-use", "dropin", "parent"]
    version: Version = ""
    hash: Maybe[Sha256] = None
    file: Maybe[Annotated[str, Field(max_length=512)]] = None


class User(Reading):
    ID: Count
    user_login: Text
    display_name: Text = ""
    user_email: Text = ""
    user_registered: Annotated[str, _cut(19)] = ""
    roles: Text = ""


class ErrorLog(Reading):
    name: FilePath
    size: Count
    lines: Count


class SecurityLog(Reading):
    size: Count
    rows: Count


Components = Annotated[list[OnErrorOmit[Component]], at_most(MOST_COMPONENTS)]
Hashes = Annotated[dict[OnErrorOmit[FilePath], OnErrorOmit[Sha256]], at_most(MOST_PATHS)]


class Columns(Reading):
    """The environment's own fields."""

    plugins: Components
    themes: Components
    users: Maybe[Annotated[list[OnErrorOmit[User]], at_most(MOST_USERS)]] = None
    privileged_users: Maybe[Annotated[list[OnErrorOmit[User]], at_most(MOST_USERS)]] = None
    core: Maybe[Annotated[str, Field(pattern=r"^[0-9][\w.+-]{0,63}$")]] = None
    home_url: Maybe[HomeUrl] = None
    database_name: Maybe[Name] = None
    database_username: Maybe[Name] = None
    database_password: Maybe[Annotated[str, Field(max_length=1024)]] = None
    subsite_count: Maybe[Annotated[int, Field(ge=0, lt=2**31)]] = None
    php_memory: Maybe[Annotated[str, Field(pattern=r"^-?[0-9]{1,18}[KMGkmg]?$")]] = None
    token: Maybe[Annotated[str, Field(pattern=r"^([0-9a-f]{32}|basic|)$")]] = None


class Details(Reading):
    """The keys of `details` that need no checksum list."""

    default_role: Maybe[Word] = None
    registration: Maybe[Word] = None
    restic_cache: Maybe[Digits] = None
    php_version: Maybe[Word] = None
    database_version: Maybe[Annotated[str, Field(pattern=r"^\w{1,20} [0-9.]{1,20}$")]] = None
    roles: Maybe[Annotated[list[OnErrorOmit[Name]], at_most(200)]] = None
    db_size: Maybe[Digits] = None
    security_log: Maybe[SecurityLog] = None
    error_logs: Maybe[Annotated[list[OnErrorOmit[ErrorLog]], at_most(100)]] = None
    mu_plugin_files: Maybe[Annotated[dict[OnErrorOmit[FilePath], OnErrorOmit[bool]], at_most(MOST_PATHS)]] = None
    core_file_hashes: Maybe[Hashes] = None
    loose_file_hashes: Maybe[Hashes] = None
    capture_plugin_pages: Maybe[
        Annotated[list[OnErrorOmit[Annotated[str, Field(max_length=2048, pattern=r"^/([^/\\\s]\S*)?$")]]], at_most(100)]
    ] = None


def sync_data(values: dict[str, Any]) -> dict[str, Any]:
    """Shape a collector's values as the `data` of a sync. What is bad is left out, so the stored value stays.

    Raises `ValidationError` unless `plugins` and `themes` are lists.
    """
    data = Columns.model_validate(values).model_dump(exclude_none=True)
    data["details"] = Details.model_validate(values).model_dump(exclude_none=True)
    data["details"]["mu_plugins"] = [dict(plugin) for plugin in data["plugins"] if plugin["status"] == "must-use"]
    if isinstance(signal := values.get("session_signal"), dict) and "error" in signal:
        data["details"][SESSIONS_ERROR] = str(signal["error"])[:300] or "no cause was given"
    elif isinstance(signal, dict):
        data["session_signal"] = signal
    return data
