from datetime import date
from typing import Annotated, Any, NotRequired

from pydantic import AfterValidator, ConfigDict, Field
from typing_extensions import TypedDict

from siteops_core.base.schemas import (
    BlankIsNone,
    Count,
    Input,
    Line,
    OptionalId,
    Reply,
    TimeText,
    TimeZone,
    UnixTime,
)
from siteops_core.base.web.replies import Position

Day = Annotated[Annotated[date, Field(ge=date(1970, 1, 1), le=date(9999, 12, 31))] | None, BlankIsNone]


class ActivityQuery(Input):
    action: Line = ""
    entity_type: Line = ""
    entity_id: OptionalId = None
    user_id: Annotated[Count | None, BlankIsNone] = None
    """0 for what the system did by itself."""
    account_id: OptionalId = None
    search: Line = ""
    """Text in the description or the subject's name."""
    date_from: Day = None
    date_to: Day = None
    timezone: TimeZone = "UTC"
    """Of those two days."""
    page: Annotated[int, Field(le=10**9), AfterValidator(lambda page: max(page, 1))] = 1
    per_page: Annotated[int, AfterValidator(lambda size: min(max(size, 1), 200))] = 50
    """Clamped to between 1 and 200."""


class ActivityItem(TypedDict):
    activity_log_id: int
    user_id: int
    user_name: str
    avatar_url: str
    account_id: int | None
    action: str
    entity_type: str
    entity_id: int | None
    entity_name: str
    description: str
    context: dict[str, Any]
    ip_address: NotRequired[str | None]
    created_at: UnixTime
    created_at_raw: TimeText


class ActivityPage(Reply):
    model_config = ConfigDict(json_schema_serialization_defaults_required=False)  # It would apply to the items too.
    items: list[ActivityItem]
    total: int
    page: int
    pages: int

    def position(self) -> Position:
        return Position(self.page, self.pages, self.total)
