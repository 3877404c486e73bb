import base64
import binascii
import re
from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from siteops_core.backups.contents import DATABASE_PATH, tidy_path
from siteops_core.backups.exclusions import KNOWN_FOLDERS
from siteops_core.backups.models import Backup, DrillStatus
from siteops_core.base.patterns import matching, split_at
from siteops_core.base.schemas import (
    BlankIsEmptyList,
    Flag,
    FromJsonText,
    Input,
    Line,
    OptionalId,
    Reply,
    TimeText,
    if_given,
)
from siteops_core.jobs.schemas import Waitable
from siteops_core.sites.schemas import BackupSettings
from siteops_core.wordpress.text import encode_name


def _from_base64url(text: str) -> str:
    try:
        return tidy_path(encode_name(base64.b64decode(text.rstrip("=") + "==", altchars="-_")))
    except binascii.Error:
        raise ValueError("must be a path in base64url") from None


BackupPath = Annotated[str, Field(max_length=4096), AfterValidator(tidy_path)]
Paths = Annotated[list[BackupPath], Field(max_length=1000), FromJsonText, BlankIsEmptyList]


class Scope(StrEnum):
    EVERYTHING = "everything"
    DATABASE = "database"
    FILES = "files"
    PATHS = "paths"


class DatabaseLogin(Input):
    host: Annotated[Line, Field(min_length=1)]
    """As `DB_HOST` has it, such as `localhost` or `db.example.com:3307`."""
    name: Annotated[Line, Field(min_length=1)]
    user: Annotated[Line, Field(min_length=1)]
    password: Annotated[str, Field(max_length=1000), matching(r"^[^\x00\r\n]*$", "must be one line")]


SiteAddress = Annotated[
    Line,
    matching(r"^https?://[\w.-]+(:\d{1,5})?(/[\w.~%+-]+)*/?$", "must be an address such as https://example.com"),
    AfterValidator(lambda address: address.rstrip("/")),
]


class Choice(Input):
    scope: Scope = Scope.EVERYTHING
    paths: Paths = []
    """Files and folders, as the backup's listing names them. Giving any implies the scope `paths`."""
    tables: Annotated[list[Annotated[Line, Field(min_length=1)]], Field(max_length=1000), split_at(r",\s")] = []
    """Only these tables, with or without their prefix. Sent without a scope, they are all that is restored."""
    database: DatabaseLogin | None = None
    """For a folder without a working WordPress: an empty database, whose login goes into the restored wp-config.php."""
    home_url: SiteAddress | None = None
    """With `database`, on another environment: the address that the site gets. By default the one on record."""
    force: Flag = False
    """Replace the database even if the live one is too damaged to be saved first, or if `database` is not empty."""

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if "scope" not in self.model_fields_set:
            self.scope = Scope.PATHS if "paths" in self.model_fields_set else self.scope
            self.scope = Scope.DATABASE if self.tables and not self.paths else self.scope
        if bool(self.paths) != (self.scope is Scope.PATHS):
            raise ValueError("the scope paths needs a list in paths, and no other scope takes one")
        if DATABASE_PATH in self.paths:
            raise ValueError("to restore the database, use the scope database")
        if self.tables and self.scope in (Scope.FILES, Scope.PATHS):
            raise ValueError(f"the scope {self.scope} takes no tables. For files and some tables, use everything")
        if self.database and (self.tables or self.scope is not Scope.EVERYTHING):
            raise ValueError("a new database needs everything restored")
        if self.home_url and not self.database:
            raise ValueError("home_url goes with database. A WordPress that is there already keeps its address")
        return self

    @property
    def with_files(self) -> bool:
        return self.scope is not Scope.DATABASE


class RestoreRequest(Choice, Waitable):
    target_environment_id: OptionalId = None
    """Any environment that the caller reaches. By default the backup's own."""


class RestoreOrder(Choice):
    backup_id: str


class SettingsChange(Input):
    settings: BackupSettings


class StoredSettings(Reply):
    active: bool
    interval: str
    mode: str


def _excluded(path: str) -> str:
    if re.search(r"[*?]", path):
        raise ValueError("must be the path of a file or folder, such as wp-content/uploads/videos, and no pattern")
    return tidy_path(path.strip().removeprefix("./"))


class ExclusionsChange(Input):
    paths: Annotated[
        list[Annotated[str, Field(max_length=4096), AfterValidator(_excluded)]], Field(max_length=200)
    ] = []
    """Files and folders, as a backup's listing names them. They replace those excluded so far."""
    skips_known_folders: Flag = True


class BackupExclusions(Reply):
    paths: list[str]
    skips_known_folders: bool
    known_folders: list[str] = list(KNOWN_FOLDERS)
    """In `wp-content`: page caches, and the archives of backup plugins."""


class FileChoice(Input):
    file: Annotated[str, Field(max_length=8000), AfterValidator(_from_base64url)] | None = None
    """A path in base64url. With it the reply is that file's bytes."""


class Download(Input):
    backup_id: Annotated[str, Field(max_length=64)]
    files: Paths = []
    directories: Paths = []

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not (self.files or self.directories):
            raise ValueError("needs files or directories")
        return self


class DownloadInputs(Input):
    value: Annotated[Download, FromJsonText]


class Summary(Reply):
    total_files_processed: int
    total_bytes_processed: int
    database_bytes: int
    file_bytes_transferred: int
    data_added: int
    files_unreadable: int


class BackupRecord(Reply):
    id: str
    short_id: str
    time: datetime
    parent: str | None = if_given()
    tags: list[str]
    """`regular`, `undo` or `final`; and `incomplete` for what could be saved of a damaged site."""
    summary: Summary
    left_out: list[str]
    """The excluded files and folders that the site had."""
    made_by: str | None = if_given()
    """For an undo point, the operation that it was taken before."""

    @classmethod
    def of(cls, backup: Backup) -> Self:
        return cls(
            id=backup.backup_id,
            short_id=backup.short_id,
            time=backup.created_at,
            parent=backup.parent,
            tags=[backup.reason, *([] if backup.is_complete else ["incomplete"])],
            left_out=backup.left_out or [],
            made_by=backup.made_by if backup.reason == "undo" else None,
            summary=Summary(
                total_files_processed=backup.file_count,
                total_bytes_processed=backup.file_bytes + backup.database_bytes,
                database_bytes=backup.database_bytes,
                file_bytes_transferred=backup.bytes_moved,
                data_added=backup.bytes_added,
                files_unreadable=backup.unreadable_count,
            ),
        )


class Node(Reply):
    name: str
    path: str
    type: Literal["dir", "file"]
    count: int
    """The files in it, at any depth."""
    size: int
    ext: str | None = if_given()
    children: list["Node"] | None = if_given()


class Tree(Reply):
    omitted: bool
    """Some large folders have no `children`. They can still be downloaded and restored whole."""
    files: list[Node]


class DrillRecord(Reply):
    drill_id: int
    backup_id: str
    status: DrillStatus
    """`partial` when the files were right and the worker has no database server to try the dump on."""
    detail: str
    seconds: float
    is_sample: bool
    """Only a part of the files was read, as `detail` says."""
    created_at: TimeText


class Listed(Reply):
    count: int = 0
    first: list[str] = []
    """At most 200 of them."""

    def add(self, names: Sequence[str]) -> None:
        self.count += len(names)
        self.first = [*self.first, *names[:200]][:200]


class ChangeReport(Reply):
    """What a restore, copy or move did, and what it left. After a dry run, what it would do."""

    dry_run: bool = False
    tables: list[str] = []
    """Those that are replaced or added."""
    written: Listed = Listed()
    removed: Listed = Listed()
    left: dict[str, Listed] = {}
    """Files that stay as they are, by the reason."""
    lost: dict[str, int] = {}
    """The rows of each table, and the `uploads`, that were written on the target and that the source lacks."""
    old_address: Listed = Listed()
    """The columns and files in which the old address remains, each with the reason."""
    notes: list[str] = []
    undo_point: str | None = None
    """The id of the backup that holds the site as it was."""
