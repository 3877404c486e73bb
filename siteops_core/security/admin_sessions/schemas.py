from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, Field
from typing_extensions import TypedDict

from siteops_core.base.schemas import BlankIsNone, Count, Input, Moment, OptionalId, Reply, TimeText, blank_is
from siteops_core.wordpress.inventory.schemas import SiteText
from siteops_core.wordpress.inventory.terms import AnyCase, Severity

Item = TypeVar("Item")
Number = Annotated[Count, blank_is(0)]
# PHP writes an empty map as a list, and a list that has gaps as a map.
Map = Annotated[Item, BeforeValidator(lambda value: value or {})]
Listed = Annotated[
    list[Item], BeforeValidator(lambda value: list(value.values()) if isinstance(value, dict) else value or [])
]


class Tier(Input):
    users: Number = 0
    active_sessions: Number = 0
    unique_ips: Number = 0


class CapableAccount(Input):
    login: SiteText
    is_admin: bool = False


class InjectedUser(Input):
    user_id: Count
    login: SiteText = ""
    injected_caps: Listed[SiteText] = []
    base_roles: Listed[SiteText] = []
    roles: Listed[SiteText] = []


class Signal(Input):
    """The keys of a payload that the rules read."""

    collected_at: Annotated[Moment | None, BlankIsNone] = None
    environment_id: OptionalId = None
    total_users: Number = 0
    session_token_rows: Number = 0
    administrator: Map[Tier] = Tier()
    admin_capable: Map[Tier] = Tier()
    accounts: Listed[CapableAccount] = []
    injected_users: Listed[InjectedUser] = []
    admin_capable_roles: Listed[SiteText] = []
    redefined_role_audit: Map[dict[SiteText, Listed[SiteText]]] = {}
    super_admins: Listed[SiteText] = []
    covers_network: bool = False
    """The logins and roles of a network's other sites are there too, as "editor on site 2"."""


class Anomaly(TypedDict):
    type: str
    severity: Severity
    detail: str


class _Counted(Reply):
    session_snapshot_id: int
    site_id: int
    environment_id: int
    collected_at: TimeText
    created_at: TimeText
    alerted_at: TimeText | None
    total_users: int
    session_token_rows: int
    admin_users: int
    admin_sessions: int
    admin_unique_ips: int
    admin_capable_users: int
    injected_caps_count: int
    super_admin_count: int
    anomaly_count: int
    max_severity: Annotated[Severity | Literal["none"], blank_is("none")]
    anomalies: list[Anomaly]


class SnapshotRecord(_Counted):
    payload: dict[str, Any]


class Snapshots(Reply):
    snapshots: list[SnapshotRecord]


class AnomalousSnapshot(_Counted):
    site_name: str
    environment: str


class Anomalies(Reply):
    count: int
    anomalies: list[AnomalousSnapshot]


class SnapshotsQuery(Input):
    limit: Annotated[int, blank_is(90)] = 90
    """Brought between 1 and 365."""


class AnomaliesQuery(Input):
    severity: Annotated[Severity, AnyCase, blank_is(Severity.HIGH)] = Severity.HIGH
    """The lowest to list."""
    limit: Annotated[int, Field(ge=1), blank_is(100)] = 100
    """At most 500."""
