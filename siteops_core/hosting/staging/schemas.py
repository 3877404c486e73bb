import re
from enum import StrEnum
from typing import Annotated, Self
from urllib.parse import unquote

import idna
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from siteops_core.base.patterns import split_at
from siteops_core.base.schemas import BlankIsNone, Email, Flag, Id, Input, Line, Reply


def _address(text: str) -> str:
    parts = re.fullmatch(r"(?i)(https?://)?([^/:\s]+)(:[0-9]{1,5})?((?:/[\w~%+-][\w.~%+-]*)*)/*", text)
    try:
        host = idna.encode(parts[2].removesuffix("."), uts46=True).decode() if parts else ""
    except idna.IDNAError:
        host = ""
    if not (parts and "." in host):
        raise ValueError("must be a domain such as example.com, or an address such as https://example.com/blog")
    return f"{(parts[1] or '').lower()}{host}{parts[3] or ''}{parts[4]}"


def _zip_url(text: str) -> str:
    url = (text if "://" in text else unquote(text)).strip()
    if not re.match(r"(?i)https?://[^/\s]", url):
        raise ValueError("must be the http or https URL of a zip")
    return url


def _host(text: str) -> str:
    found = re.fullmatch(
        r"(?:https?://)?((?:\*\.)?[a-z0-9-]+(?:\.[a-z0-9-]+)+)(?::\d+)?(?:/\S*)?", text.strip().lower()
    )
    if not found:
        raise ValueError(f"{text[:100]!r} is not a host name such as api.example.com or *.example.com")
    return found[1]


TableName = Annotated[str, Field(min_length=1, max_length=64), AfterValidator(str.strip)]


class Forceable(Input):
    force: Flag = False
    """Go on although production has newer data, or although HTTPS does not answer."""


class Scope(StrEnum):
    ALL = "all"
    CODE = "code"
    FILES = "files"
    DATABASE = "database"


class Selecting(Forceable):
    scope: Scope = Scope.ALL
    """`code` is all files but uploads."""
    tables: Annotated[list[TableName], Field(max_length=1000), split_at(r",\s")] = []
    """Only these tables, with or without their prefix. Sent without a scope, they are all that is copied."""
    dry_run: Flag = False
    """Change nothing, and report what would be replaced and what Production would lose."""

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.tables and "scope" not in self.model_fields_set:
            self.scope = Scope.DATABASE
        if self.tables and self.scope in (Scope.CODE, Scope.FILES):
            raise ValueError(f"the scope {self.scope} takes no tables. For files and some tables, use the scope all")
        return self

    @property
    def is_plain(self) -> bool:
        return self.scope is Scope.ALL and not self.tables and not self.dry_run

    @property
    def described(self) -> str:
        if not self.tables:
            return f"the {self.scope}"
        return ("the files and " if self.scope is Scope.ALL else "") + f"the tables {', '.join(self.tables[:10])}"


class AllowedHosts(Input):
    value: Annotated[list[Annotated[str, AfterValidator(_host)]], Field(max_length=100), split_at(r",\s")]
    """Host names, such as `api.example.com` or `*.example.com`. They replace those allowed so far."""


class DeployInputs(Selecting):
    value: Annotated[Email | None, BeforeValidator(lambda value: value or None)] = None
    """Whom to mail when it is done."""


class CopyInputs(Forceable):
    value: Id
    """The site whose Production is replaced."""


class MigrateInputs(Forceable):
    value: Annotated[str, Field(max_length=8000), AfterValidator(_zip_url)]
    update_urls: Annotated[bool | None, BlankIsNone] = None


class LaunchInputs(Input):
    value: Annotated[Line, AfterValidator(_address)]


class Push(Selecting):
    source_environment_id: Id
    target_environment_id: Id


class PushStarted(Reply):
    operation_id: str
    """The same as `token`."""
    token: str
    """Of the job, to follow at `/my-jobs/{token}`."""
    message: str
