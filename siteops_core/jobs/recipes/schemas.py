import datetime as dt
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator, model_validator

from siteops_core.base.clock import now
from siteops_core.base.schemas import Flag, Input, Name, Reply, TimeText, TimeZone, UnixTime
from siteops_core.jobs.commands.schemas import Code
from siteops_core.jobs.recipes.models import ScriptStatus

LATEST_ACCEPTED = dt.timedelta(hours=1)


def _as_text(value: object) -> str:
    if not isinstance(value, str) or value.strip().isdigit():
        raise ValueError("must be written like 2026-03-05 or 14:30")
    return value.strip()


class RunAt(Input):
    """A time that the clocks skip runs an hour later by the clock. One that they repeat runs the first time."""

    date: Annotated[dt.date, BeforeValidator(_as_text)]
    time: Annotated[dt.time, BeforeValidator(lambda value: _as_text(value).rjust(5, "0"))]
    timezone: TimeZone

    @property
    def moment(self) -> dt.datetime:
        return dt.datetime.combine(self.date, self.time, ZoneInfo(self.timezone)).astimezone(dt.UTC)

    @model_validator(mode="after")
    def _lies_ahead(self) -> Self:
        if self.time.tzinfo:
            raise ValueError("time must have no offset: timezone gives it")
        if not 1971 <= self.date.year <= 9000 or self.moment < now() - LATEST_ACCEPTED:
            raise ValueError("must lie between now and the year 9000")
        return self


class NewScript(Input):
    code: Code
    run_at: RunAt


class ScriptChange(Input):
    ignored = ("environment_id",)

    code: Code | None = None
    run_at: RunAt | None = None


class ScriptAdded(Reply):
    script_id: int


class PendingScript(Reply):
    script_id: int
    environment_id: int
    code: str
    status: ScriptStatus
    run_at: UnixTime
    author: str
    author_avatar: str
    created_at: TimeText
    updated_at: TimeText


class NewRecipe(Input):
    title: Name
    content: Code
    public: Flag = False
    """Every user may read and run it. Only an administrator can set this."""


class RecipeChange(Input):
    title: Name | None = None
    content: Code | None = None
    public: Flag = False


class RecipeRecord(Reply):
    recipe_id: int
    user_id: int | Literal["system"]
    title: str
    content: str
    public: int
