import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from siteops_core.base.schemas import Input, Reply, Text, TimeText

MOST_BYTES_SHOWN = 4 * 1024 * 1024
USUAL_LINES = 1000


def _lines_or_usual(value: Any) -> int:
    return int(value) if re.fullmatch(r"[0-9]{1,4}", str(value)) and 1 <= int(value) <= 5000 else USUAL_LINES


class LogChoice(Input):
    file: Annotated[str, Field(max_length=4096)] = ""
    """A `path` from the list of logs."""
    limit: Annotated[int, Field(ge=1, le=100_000), BeforeValidator(lambda value: value or USUAL_LINES)] = USUAL_LINES
    """Lines. At most the log's last 4 MB are read."""


class LogFile(Reply):
    name: str
    path: str
    size: int
    created_at: int
    modified_at: int


class LiveLogs(Reply):
    debugger: bool
    """WP_DEBUG is on."""
    files: list[LogFile]


class ArchiveChoice(Input):
    file: Text = ""
    """A `name` from the archive's list."""


class ArchiveExcerptChoice(ArchiveChoice):
    lines: Annotated[int, BeforeValidator(_lines_or_usual)] = USUAL_LINES
    """1 to 5000. Any other value means 1000."""


class ArchiveItem(Reply):
    name: str
    type: Literal["access", "error"]
    date: str
    epoch: int
    size: int
    """Compressed."""
    modtime: TimeText


class ArchiveLink(Reply):
    link: str
    expires_at: TimeText
    expires_in: int
    """Seconds."""


class ArchiveExcerpt(Reply):
    file: str
    total: int
    """The lines in the whole file."""
    truncated: bool
    content: str
