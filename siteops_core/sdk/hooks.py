"""Every hook that a plugin can implement. A plugin is a module named by an entry point in `siteops.providers`.

An implementation names only the arguments that it wants.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Protocol

import pluggy

from siteops_core.sdk.drivers import Driver
from siteops_core.sdk.extensions import (
    ActivityEntry,
    Alert,
    DoctorCheck,
    Event,
    HealthCheck,
    PeriodicTask,
    Route,
    SiteOperation,
    UpdateStep,
)
from siteops_core.sdk.fleet import Environment, SiteOps

if TYPE_CHECKING:
    import click

hookspec = pluggy.HookspecMarker("siteops")
hookimpl = pluggy.HookimplMarker("siteops")


class Hooks(Protocol):
    @hookspec
    def siteops_drivers(self) -> Iterable[type[Driver]]:
        """The plugin's driver classes."""

    @hookspec
    def siteops_operations(self, siteops: SiteOps) -> Iterable[SiteOperation]:
        """Commands for `POST /sites/cli`, where each is called `<entry point>.<name>`. Workers run them over SSH."""

    @hookspec
    def siteops_recurring_tasks(self, siteops: SiteOps) -> Iterable[PeriodicTask]:
        """Work that one worker does in each period. `siteops tasks` calls each `<entry point>.<name>`."""

    @hookspec
    def siteops_routes(self) -> Iterable[Route]:
        """Routes under `/plugins/<entry point>`. Each call brings its own `siteops`."""

    @hookspec
    def siteops_commands(self, siteops: SiteOps) -> "Iterable[click.Command]":
        """Commands under `siteops plugin <entry point>`, which run on the server."""

    @hookspec
    def siteops_doctor_checks(self, siteops: SiteOps) -> Iterable[DoctorCheck]:
        """Lines for `siteops doctor`."""

    @hookspec
    def siteops_health_checks(self, siteops: SiteOps) -> Iterable[HealthCheck]:
        """Checks that an update must not break."""

    @hookspec
    def siteops_update_steps(self, siteops: SiteOps) -> Iterable[UpdateStep]:
        """Steps that follow an update."""

    @hookspec
    def siteops_purge_cache(self, siteops: SiteOps, environment: Environment) -> None:
        """Called after SiteOps has changed a site, to empty a cache in front of it. A failure is noted in the job."""

    @hookspec
    def siteops_activity(self, entry: ActivityEntry, siteops: SiteOps) -> None:
        """Called in a worker for each committed entry of the activity log, at most once and in no fixed order."""

    @hookspec
    def siteops_alert(self, siteops: SiteOps, alert: Alert) -> None:
        """Called in the same way when an alert, such as an outage, is raised or cleared."""

    @hookspec
    def siteops_event(self, siteops: SiteOps, event: Event) -> None:
        """Called in the same way for each event that a webhook could get, except those of the activity log."""
