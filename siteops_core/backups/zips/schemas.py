from typing import Annotated, Literal

from pydantic import Field

from siteops_core.base.patterns import NoNul, matching
from siteops_core.base.schemas import (
    BlankIsEmptyList,
    BlankIsNone,
    Count,
    Email,
    Id,
    Input,
    Moment,
    OptionalId,
    Reply,
    TimeText,
    UnixTime,
)
from siteops_core.sites.ingest.commands import Data

Notes = Annotated[str, Field(max_length=10_000), NoNul]
Recipient = Annotated[Email | None, BlankIsNone]
Filter = Literal["database", "themes", "plugins", "uploads", "everything-else"]


class SnapshotInputs(Input):
    value: Recipient = None
    """Who gets the link. By default the caller."""
    notes: Notes | None = None
    filters: Annotated[list[Filter], BlankIsEmptyList] = []
    """What to include. By default everything."""


class PostedSnapshot(Data):
    snapshot_id: Id
    site_id: OptionalId = None
    environment_id: OptionalId = None
    user_id: OptionalId = None
    snapshot_name: Annotated[
        str,
        Field(max_length=200),
        matching(r"^[A-Za-z0-9_][A-Za-z0-9_.-]*\.zip$", "must be a plain file name that ends in .zip"),
    ]
    storage: Annotated[Count | None, BlankIsNone] = None
    email: Recipient = None
    notes: Notes | None = None
    token: Annotated[str, matching(r"^[0-9A-Za-z]{32,128}$", "must be 32 to 128 letters and digits")]
    created_at: Annotated[Moment | None, BlankIsNone] = None
    expires_at: Annotated[Moment | None, BlankIsNone] = None


class Author(Reply):
    user_id: int
    name: str


class SnapshotRecord(Reply):
    snapshot_id: int
    user_id: int
    site_id: int
    environment_id: int
    snapshot_name: str
    storage: int
    email: str
    notes: str
    token: str
    created_at: UnixTime
    expires_at: TimeText
    user: Author = Author(user_id=0, name="System")


class SnapshotLink(Reply):
    token: str
    expires_at: TimeText
    link: str
