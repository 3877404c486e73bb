from typing_extensions import TypedDict

from siteops_core.base.schemas import Reply, TimeText


class Lookup(TypedDict):
    site_id: int
    site_name: str
    home_url: str
    threat_types: list[str]
    expire_time: str | None


class Unchecked(TypedDict):
    site_id: int
    name: str
    home_url: str
    error: str


class Details(TypedDict):
    threats: list[Lookup]
    errors: list[Unchecked]


class LogRecord(Reply):
    web_risk_log_id: int
    total_sites: int
    threats_found: int
    errors_count: int
    created_at: TimeText
    details: Details
    """It has every threat, and the first 100 errors."""
