from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import Annotated, Literal, Self, get_args
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from siteops_core.backups.quicksaves.schemas import Comparison, EpochText
from siteops_core.base.patterns import matching
from siteops_core.base.schemas import (
    BlankIsNone,
    Count,
    Flag,
    Input,
    Line,
    NumberAsText,
    Reply,
    Text,
    TimeText,
    TimeZone,
)
from siteops_core.sites.fields import SlugList
from siteops_core.sites.pages import as_path
from siteops_core.updates.models import CorePolicy, Outcome
from siteops_core.wordpress.components import ComponentType, UpdatableType

CORE_SLUG = "wordpress"
VERSION = r"^\w[\w.+-]{0,63}$"
Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
DAYS = get_args(Day)


Clock = Annotated[str, matching(r"^([01][0-9]|2[0-3]):[0-5][0-9]$", "must be a time such as 02:30")]
VersionText = Annotated[
    str,
    StringConstraints(strip_whitespace=True),
    matching(VERSION, "must be a version such as 5.4.1"),
    NumberAsText,
]
_WEB = matching(r"^[hH][tT][tT][pP][sS]?://[^\s/?#@]+\S*$", "must be an http or https address")
PackageUrl = Annotated[str, StringConstraints(strip_whitespace=True, max_length=4000), _WEB]


class Window(Input):
    """When updates may begin. One that ends before it starts runs past midnight, and belongs to the day it starts."""

    start: Clock
    end: Clock
    days: Annotated[list[Day], Field(min_length=1, max_length=7)] = list(DAYS)
    timezone: TimeZone = "UTC"

    @model_validator(mode="after")
    def _is_long_enough(self) -> Self:
        start, end = (int(each[:2]) * 60 + int(each[3:]) for each in (self.start, self.end))
        if 0 < (end - start) % (24 * 60) < 60:
            raise ValueError("must be at least an hour long")
        return self

    def is_open(self, moment: datetime) -> bool:
        local = moment.astimezone(ZoneInfo(self.timezone))
        start, end = time.fromisoformat(self.start), time.fromisoformat(self.end)
        if local.time() >= start:
            return DAYS[local.weekday()] in self.days and (end <= start or local.time() < end)
        return DAYS[(local - timedelta(days=1)).weekday()] in self.days and local.time() < end <= start


class PageText(Input):
    """Text that a page must still hold after an update."""

    path: Annotated[Line, AfterValidator(as_path)]
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


WaitDays = Annotated[Annotated[Count, Field(le=365)] | None, BlankIsNone]


class Rules(Input):
    """In a change, what is left out stays."""

    updates_enabled: bool = True
    updates_exclude_plugins: SlugList = []
    updates_exclude_themes: SlugList = []
    updates_core: CorePolicy = CorePolicy.ALL
    updates_window: Window | None = None
    """This and the next two are left to the policies while they are null."""
    updates_wait_days: WaitDays = None
    updates_approve_major: bool | None = None
    updates_page_texts: Annotated[list[PageText], Field(max_length=20)] = []


class PolicyChange(Input):
    """For `account_id`, for `label`, or with neither for the installation. What is left out stays; null unsets it."""

    account_id: Annotated[Annotated[Count, Field(ge=1)] | None, BlankIsNone] = None
    label: Text = ""
    wait_days: WaitDays = None
    """How long the schedule waits after a release, unless it fixes a critical or high flaw."""
    approve_major: bool | None = None
    """Whether a major version waits for a person to apply it."""
    window: Window | None = None

    @model_validator(mode="after")
    def _has_one_scope(self) -> Self:
        if self.account_id and self.label:
            raise ValueError("takes account_id or label, not both")
        return self


class PolicyRecord(Reply):
    update_policy_id: int
    account_id: int | None
    label: str
    wait_days: int | None
    approve_major: bool | None
    window: Window | None


class RulesChange(Input):
    value: Rules


class Component(Input):
    type: UpdatableType
    slug: Text = ""
    """Not needed for core."""

    @model_validator(mode="after")
    def _has_slug(self) -> Self:
        self.slug = CORE_SLUG if self.type is ComponentType.CORE else self.slug
        if not self.slug or "/" in self.slug:
            raise ValueError(f"slug must name the {self.type}, such as akismet")
        return self

    @property
    def name(self) -> str:
        return "WordPress" if self.type is ComponentType.CORE else f"{self.type} {self.slug}"


class Release(Component):
    """What to install. With neither `version` nor `package_url` it is the update that the site is offered."""

    version: Annotated[VersionText | None, BlankIsNone] = None
    package_url: Annotated[PackageUrl | None, BlankIsNone] = None


class RunOptions(Input):
    force: Flag = False
    """Update although updates are off, the window is closed or the site is unhealthy. Exclusions and holds stay."""


class UpdateResult(Reply):
    type: UpdatableType
    slug: str
    status: Outcome
    reason: str = ""
    version_before: str = ""
    version: str = ""
    database_changed: bool = False
    backup_id: str | None = None
    """The backup that was taken before it."""
    notes: str = ""
    """What could not be checked."""
    update_id: int | None = None
    """None if the site was not touched."""
    is_postponed: bool = Field(default=False, exclude=True)
    """It was skipped only because the maintenance window is closed."""


@dataclass(frozen=True)
class Manner:
    """How a release is installed."""

    batch: str = ""
    """Tasks of one batch, or else of one job, share the download."""
    with_screenshots: bool = False
    as_offered: bool = False
    """Only from the site's own updater, and on a backup that other such releases share."""
    even_if_switched_off: bool = False


class _LogFacts(Reply):
    hash_before: str
    hash_after: str
    started_at: EpochText
    created_at: EpochText
    updates: list[UpdateResult]


class ListedLog(_LogFacts):
    status: str
    core: str
    core_previous: str
    theme_count: int
    plugin_count: int
    themes_changed: int
    plugins_changed: int


class FullLog(_LogFacts, Comparison):
    pass


class NewHold(Component):
    version: VersionText
    reason: Text = ""


class HoldRecord(Reply):
    hold_id: int
    account_id: int | None
    """None for the whole fleet."""
    type: UpdatableType
    slug: str
    version: str
    reason: str
    created_at: TimeText


class Holds(Reply):
    holds: list[HoldRecord]
