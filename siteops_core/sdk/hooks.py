"""Every hook that a plugin can implement. A plugin is a module named by an entry point in `siteops.providers`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Protocol

import pluggy

from siteops_core.sdk.connection import SiteConnection
from siteops_core.sdk.drivers import Driver

hookspec = pluggy.HookspecMarker("siteops")
hookimpl = pluggy.HookimplMarker("siteops")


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
class SiteOperation:
    name: str
    run: Callable[[SiteConnection, Mapping[str, Any]], str]
    """Gets the request's other fields, unchecked, and returns the job's output. It fails by raising `SiteError`."""
    changes_site: bool = True
    """If so, it waits for other changes to the environment, and is not run again when its worker dies."""
    admin_only: bool = True


@dataclass(frozen=True, kw_only=True)
class PeriodicTask:
    name: str
    every: timedelta
    run: Callable[[], object]


class Hooks(Protocol):
    @hookspec
    def siteops_drivers(self) -> Iterable[type[Driver]]:
        """The plugin's driver classes."""

    @hookspec
    def siteops_activity(self, entry: ActivityEntry) -> None:
        """Called in a worker for each committed entry of the activity log, at most once and in no fixed order."""

    @hookspec
    def siteops_operations(self) -> Iterable[SiteOperation]:
        """Commands for `POST /sites/cli`, where each is called `<entry point>.<name>`. Workers run them over SSH."""

    @hookspec
    def siteops_recurring_tasks(self) -> Iterable[PeriodicTask]:
        """Work that one worker does in each period. `siteops tasks` calls each `<entry point>.<name>`."""
