"""What a plugin can add besides drivers, and what it is told."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal

from pydantic import BaseModel

from siteops_core.sdk.fleet import Environment, Site, SiteOps, SiteSession


@dataclass(frozen=True, kw_only=True)
class ActivityEntry:
    action: str
    entity_type: str
    entity_id: int | None
    entity_name: str
    description: str
    user_id: int
    account_id: int | None
    context: Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Event:
    name: str
    """As for a webhook, such as `rollout.halted`."""
    data: Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Alert:
    alert_id: int
    kind: str
    """Such as `down` or `vulnerable`."""
    title: str
    severity: str
    """`critical`, `high`, `medium` or `low`."""
    name: str
    """The name of the site, or of whatever else the alert is about."""
    detail: str
    """It may hold text from a site."""
    is_cleared: bool
    site_id: int | None
    environment_id: int | None


@dataclass(frozen=True, kw_only=True)
class SiteOperation:
    name: str
    run: Callable[[SiteSession, Mapping[str, Any]], str]
    """Gets the request's other fields, unchecked, and returns the job's output. It fails by raising `SiteError`."""
    changes_site: bool = True
    """If so, it waits for other changes to the environment, and is not run again when its worker dies."""
    admin_only: bool = True


@dataclass(frozen=True, kw_only=True)
class PeriodicTask:
    name: str
    every: timedelta
    run: Callable[[], object]


@dataclass(frozen=True, kw_only=True)
class Call:
    """A request to a plugin's route. Access has been checked."""

    siteops: SiteOps
    """It holds only the sites that the caller reaches."""
    user_id: int | None
    """None for a command on the server."""
    site: Site | None
    """The one that `{site_id}` in the path names."""
    environment: Environment | None
    """The one that `{environment_id}` in the path names."""
    path: Mapping[str, str]
    """The text of each other placeholder."""
    input: Any
    """An instance of the route's `Input`, if it has one."""


@dataclass(frozen=True, kw_only=True)
class Route:
    method: Literal["GET", "POST", "PUT", "DELETE"]
    """A GET must change nothing and show no secret, since a read-only password may call it."""
    path: str
    """What follows `/plugins/<entry point>`, such as `/sites/{site_id}/score`."""
    run: Callable[[Call], Any]
    """Returns the reply: a model, a dataclass, a dict or a list. Its docstring and return type describe the route."""
    needs: Literal["admin", "staff", "sites"] = "admin"
    """Who may call it. With `sites`, anyone who is signed in and reaches the site that the path names, if any."""
    Input: type[BaseModel] | None = None
    """The body, or for a GET the query. A field that it does not have is refused."""


class Refusal(Exception):
    """A route's answer to a wrong request, a failed command, or what `siteops doctor` should report."""

    def __init__(self, message: str, *, status: int = 400, code: str = "plugin_refused") -> None:
        super().__init__(message)
        self.status = status
        self.code = code


@dataclass(frozen=True, kw_only=True)
class DoctorCheck:
    name: str
    run: Callable[[], str]
    """Returns a sentence that says what is working, or raises a `Refusal` that says what to fix."""


@dataclass(frozen=True, kw_only=True)
class HealthCheck:
    """Runs before and after each update. If it passed before and fails after, the update is put back."""

    name: str
    run: Callable[[SiteSession], str | None]
    """Returns None if the site is well, or else a sentence that says what is wrong."""


@dataclass(frozen=True, kw_only=True)
class Update:
    type: str
    """`plugin`, `theme` or `core`."""
    slug: str
    version_before: str
    version: str


@dataclass(frozen=True, kw_only=True)
class UpdateStep:
    """Follows an update that has passed its health checks. If it raises, the update is put back."""

    name: str
    run: Callable[[SiteSession, Update], str | None]
    """Returns None if it had nothing to do, or else a sentence for the update's log. The site is then checked again."""
