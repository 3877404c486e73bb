"""Who is acting, and the rights that an endpoint can ask of them."""

from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum


class Right(StrEnum):
    """All but the first four are held per account, and are checked against each record that a path names."""

    PUBLIC = "public"
    LOGIN = "login"
    ADMIN = "admin"
    STAFF = "staff"
    """For staff and administrators."""
    SITES = "sites"
    OWN_SITES = "own_sites"
    """As `SITES`, but a share does not give it."""
    DOMAINS = "domains"
    VIEW_BILLING = "view_billing"
    MANAGE_BILLING = "manage_billing"
    SEND_REPORTS = "send_reports"
    MANAGE_REPORTS = "manage_reports"
    MANAGE_DEFAULTS = "manage_defaults"
    MANAGE_USERS = "manage_users"


class Scope(StrEnum):
    """A part of the API. Each is an area of the code, and a tag of the OpenAPI document."""

    ORGANIZATION = "organization"
    PROVIDERS = "providers"
    SITES = "sites"
    JOBS = "jobs"
    WORDPRESS = "wordpress"
    BACKUPS = "backups"
    HOSTING = "hosting"
    MONITORING = "monitoring"
    UPDATES = "updates"
    FLEET = "fleet"
    SECURITY = "security"
    DOMAINS = "domains"
    INCIDENTS = "incidents"
    BILLING = "billing"
    PLUGINS = "plugins"


def scope_of(module: str) -> Scope:
    package, area, *_ = [*module.split("."), ""]
    if package != "siteops_core":
        return Scope.PLUGINS
    return {"base": Scope.ORGANIZATION, "dashboard": Scope.INCIDENTS}.get(area) or Scope(area)


@dataclass(frozen=True, slots=True)
class SomeSites:
    """The sites that are listed, and those that have any of the labels at the moment."""

    site_ids: frozenset[int] = frozenset()
    labels: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Limits:
    """What an application password takes away from its user's rights."""

    read_only: bool = False
    scopes: frozenset[Scope] | None = None
    sites: SomeSites | None = None
    expires_at: datetime | None = None


UNLIMITED = Limits()


@dataclass(frozen=True, slots=True)
class Caller:
    user_id: int | None = None
    is_admin: bool = False
    in_dashboard: bool = False
    """The request carried the dashboard's nonce, so work that it starts is never waited for."""
    is_staff: bool = False
    assigned: SomeSites | None = None
    """The sites of a member of staff who does not have them all."""
    limits: Limits = UNLIMITED

    @property
    def has_all_sites(self) -> bool:
        return self.is_admin or (self.is_staff and self.assigned is None and self.limits.sites is None)

    @property
    def is_operator(self) -> bool:
        return self.is_admin or self.is_staff

    def within(self, limits: Limits) -> "Caller":
        """An administrator who is kept to some sites acts as staff, so that no shortcut for administrators applies."""
        if self.is_admin and limits.sites:
            return replace(self, is_admin=False, is_staff=True, assigned=None, limits=limits)
        return replace(self, limits=limits)


ANONYMOUS = Caller()
SYSTEM = Caller(is_admin=True)
