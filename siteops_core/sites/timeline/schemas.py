from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BeforeValidator, Field

from siteops_core.base.schemas import (
    BlankIsEmptyList,
    BlankIsNone,
    Count,
    Flag,
    Id,
    Ids,
    Input,
    Moment,
    Name,
    OptionalId,
    Text,
)

Markdown = Annotated[str, Field(max_length=100_000), BeforeValidator(lambda value: "" if value is None else value)]
Repeat = Annotated[
    Literal["as-needed", "1-daily", "2-weekly", "3-monthly", "4-yearly"],
    BeforeValidator(lambda value: value or "as-needed"),
]


class Hunk(Input):
    line_start: Count = 0
    context_before: list[str] = []
    removed: list[str] = []
    added: list[str] = []
    context_after: list[str] = []


class FileChange(Input):
    ignored = ("process_log_file_id", "process_log_id", "created_at")

    file_path: str = Field(min_length=1, max_length=4096, validation_alias=AliasChoices("file_path", "path"))
    site_id: OptionalId = None
    """One of the entry's sites. By default its only one, or else all."""
    change_type: Text = ""
    hunks: Annotated[list[Hunk], BlankIsEmptyList] = []
    lines_added: Count | None = None
    """By default counted from the hunks, as is `lines_removed`."""
    lines_removed: Count | None = None


FileChanges = Annotated[list[FileChange], Field(max_length=1000), BlankIsEmptyList]


class NewEntry(Input):
    site_ids: Ids = []
    process_id: OptionalId = None
    description: Markdown = ""
    files: FileChanges = []


class SiteChoice(Input):
    ignored = ("name",)

    site_id: Id


def _as_site(value: Any) -> Any:
    return value if isinstance(value, dict) else {"site_id": value}


class EntryChange(Input):
    """Other than `websites`, what is left out stays as it is."""

    ignored = ("process_log_id", "user_id")

    websites: Annotated[
        list[Annotated[SiteChoice, BeforeValidator(_as_site)]], Field(max_length=30_000), BlankIsEmptyList
    ] = []
    process_id: OptionalId = None
    description_raw: Markdown = ""
    public: Flag = True
    status: Text = ""
    created_at_raw: Annotated[Moment | None, BlankIsNone] = None
    files: FileChanges = []


class ProcessFields(Input):
    description: Markdown = ""
    time_estimate: Text = ""
    repeat_interval: Repeat = "as-needed"
    repeat_quantity: Text = ""
    roles: Text = ""
    """Who does it."""


class NewProcess(ProcessFields):
    name: Name


class ProcessChange(ProcessFields):
    name: Name = ""
