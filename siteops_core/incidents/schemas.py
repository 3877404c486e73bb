from enum import StrEnum
from typing import Annotated

from pydantic import Field, computed_field

from siteops_core.base.schemas import Input, Line, OptionalId, Reply, TimeText
from siteops_core.jobs.schemas import Waitable
from siteops_core.organization.alerts.models import State, Urgency
from siteops_core.wordpress.components import ComponentType


class Concern(Reply):
    """An alert. Of the ids after its own, those that it is not about are null."""

    alert_id: int
    kind: str
    title: str
    severity: Urgency
    state: State
    name: str
    detail: str
    evidence: list[str]
    """For administrators and staff."""
    at: TimeText | None
    """When it began, when things were last well, or when the certificate or domain expires."""
    raised_at: TimeText
    cleared_at: TimeText | None
    acknowledged_by: str | None
    snoozed_until: TimeText | None
    site_id: int | None
    environment_id: int | None
    environment: str | None
    incident_id: int | None = None
    rollout_id: int | None = None
    domain_id: int | None = None
    account_id: int | None = None
    invoice_id: int | None = None


class AlertFilter(Input):
    state: State | None = None
    """By default all that are not cleared. Of the cleared ones, the latest 500 are listed."""
    kind: Line = ""
    site_id: OptionalId = None


class Snooze(Input):
    hours: Annotated[float, Field(ge=0, le=24 * 90)]
    """0 ends a snooze."""


class KindOfAlert(Reply):
    kind: str
    title: str
    severity: Urgency


class CauseKind(StrEnum):
    NAME_LOOKUP = "name_lookup"
    CERTIFICATE = "certificate"
    CONNECTION = "connection"
    DISK_FULL = "disk_full"
    DATABASE_LOGIN = "database_login"
    DATABASE_DOWN = "database_down"
    DATABASE = "database"
    MAINTENANCE = "maintenance"
    CODE = "code"
    UNKNOWN = "unknown"


class Cause(Reply):
    kind: CauseKind
    message: str
    type: ComponentType | None = None
    slug: str | None = None
    file: str | None = None
    line: int | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def sentence(self) -> str:
        if self.kind is not CauseKind.CODE:
            return self.message
        where = f"the {self.type} {self.slug}" if self.slug else "WordPress" if self.type else "the site's code"
        return f"A fatal error in {where}: {self.message} ({self.file}, line {self.line})."


class Change(Reply):
    kind: str
    """`code`, `update`, `command`, `administrator`, `dns` or `php`."""
    summary: str
    at: TimeText | None = None
    by: str | None = None
    """Null where SiteOps did not do it and cannot know who did."""
    slug: str | None = None
    domain_id: int | None = None
    activity_log_id: int | None = None


class RemedyName(StrEnum):
    PUT_BACK = "put_back"
    DEACTIVATE = "deactivate"
    CLEAR_MAINTENANCE = "clear_maintenance"
    UNDO_DNS = "undo_dns"


class Remedy(Reply):
    name: RemedyName
    summary: str
    path: str = ""
    quicksave: str = ""
    domain_id: int | None = None
    activity_log_id: int | None = None


class Diagnosis(Reply):
    cause: Cause
    checks: dict[str, str] = Field(default_factory=dict)
    """What was looked at, each with `ok` or what it showed."""
    changes: list[Change] = Field(default_factory=list)
    """Since the site was last well, the likeliest first."""
    remedies: list[Remedy] = Field(default_factory=list)


class Struck(Reply):
    site_id: int
    environment_id: int
    name: str
    environment: str
    problem: str
    ended_at: TimeText | None


class ShownIncident(Diagnosis):
    incident_id: int
    environments: list[Struck]
    started_at: TimeText
    diagnosed_at: TimeText | None
    ended_at: TimeText | None


class Mending(Waitable):
    remedy: RemedyName | None = None
    """By default the first."""
