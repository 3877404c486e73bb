from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from siteops_core.base.schemas import Input, NumberAsText, Reply, if_given

HomePath = Annotated[str, Field(max_length=4096), NumberAsText]


class FileChoice(Input):
    path: HomePath = ""
    """From the home folder."""


class FileQuery(FileChoice):
    action: Annotated[Literal["list", "view"], BeforeValidator(lambda value: value or "list")] = "list"


class FolderEntry(Reply):
    name: str
    type: Literal["dir", "file"]
    link: bool
    size: int | None
    mtime: int


class Listing(Reply):
    path: str
    entries: list[FolderEntry]
    """Folders first, then by name."""
    truncated: bool
    """The folder holds more than 20,000 entries."""


class FileContent(Reply):
    path: str
    size: int
    content_b64: Annotated[str, Field(pattern=r"^[A-Za-z0-9+/=]*$")]
    truncated: bool
    """Only the first 512 KB are given."""
    binary: bool
    image: Annotated[str, Field(pattern=r"^image/[a-z.+-]+$")] | None = if_given()
    """Its media type, if it is a picture."""


class Deleted(Reply):
    deleted: str
