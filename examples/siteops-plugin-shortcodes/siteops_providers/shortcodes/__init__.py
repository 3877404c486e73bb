"""Keeps an update from taking away a shortcode that a site depends on. It shows each kind of hook."""

from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

import click
from pydantic import BaseModel

from siteops_core import sdk


class Needed(BaseModel):
    names: list[str]


def needed(siteops: sdk.SiteOps, site: sdk.Site) -> list[str]:
    return siteops.store.get(f"needed {site.site_id}") or []


def missing(siteops: sdk.SiteOps, session: sdk.SiteSession) -> list[str]:
    names = needed(siteops, session.environment.site)
    absent = session.run_php(Path(__file__).with_name("shortcodes.php"), {"names": names}) if names else []
    return [name for name in names if name in absent]


@sdk.hookimpl
def siteops_routes() -> list[sdk.Route]:
    def show(call: sdk.Call) -> dict[str, list[str]]:
        """The shortcodes that each of the caller's sites needs."""
        return {site.slug: needed(call.siteops, site) for site in call.siteops.sites()}

    def change(call: sdk.Call) -> Needed:
        """Say which shortcodes a site needs."""
        if any("[" in name for name in call.input.names):
            raise sdk.Refusal("Give the names without brackets.")
        call.siteops.store.set(f"needed {call.site.site_id}", call.input.names)
        return call.input

    return [
        sdk.Route(method="GET", path="/needed", run=show, needs="sites"),
        sdk.Route(method="PUT", path="/sites/{site_id}", run=change, needs="sites", Input=Needed),
    ]


@sdk.hookimpl
def siteops_health_checks(siteops: sdk.SiteOps) -> list[sdk.HealthCheck]:
    def check(session: sdk.SiteSession) -> str | None:
        return next((f"The shortcode [{name}] is gone." for name in missing(siteops, session)), None)

    return [sdk.HealthCheck(name="present", run=check)]


@sdk.hookimpl
def siteops_operations(siteops: sdk.SiteOps) -> list[sdk.SiteOperation]:
    def report(session: sdk.SiteSession, fields: Mapping[str, Any]) -> str:
        """Say which needed shortcodes are missing now."""
        return f"{session.environment.site.name} lacks: {', '.join(missing(siteops, session)) or 'nothing'}"

    return [sdk.SiteOperation(name="missing", run=report, changes_site=False, admin_only=False)]


@sdk.hookimpl
def siteops_commands(siteops: sdk.SiteOps) -> list[click.Command]:
    @click.command("list")
    def list_sites() -> None:
        """List the sites with their shortcodes, their plugins and their last alert."""
        for each in siteops.environments():
            plugins = [one.slug for one in siteops.components(each.environment_id) if one.status == "active"]
            alert = siteops.store.get(f"alert {each.site.site_id}")
            click.echo(f"{each.site.slug} needs {needed(siteops, each.site)}, runs {plugins}, last alert {alert}")

    return [list_sites]


@sdk.hookimpl
def siteops_recurring_tasks(siteops: sdk.SiteOps) -> list[sdk.PeriodicTask]:
    def count() -> None:
        """Count the sites that have named no shortcode."""
        siteops.store.set("unguarded", sum(not needed(siteops, site) for site in siteops.sites()))

    return [sdk.PeriodicTask(name="count", every=timedelta(days=1), run=count)]


@sdk.hookimpl
def siteops_doctor_checks(siteops: sdk.SiteOps) -> list[sdk.DoctorCheck]:
    def check() -> str:
        if unguarded := siteops.store.get("unguarded"):
            raise sdk.Refusal(f"{unguarded} sites have named no shortcode.")
        return "every site has named its shortcodes"

    return [sdk.DoctorCheck(name="guarded", run=check)]


@sdk.hookimpl
def siteops_alert(siteops: sdk.SiteOps, alert: sdk.Alert) -> None:
    if alert.kind == "down" and not alert.is_cleared:
        siteops.store.set(f"alert {alert.site_id}", alert.kind, lasts=timedelta(days=30))


class Shortcodes(sdk.Channels):
    """Posts each alert's title to a URL."""

    slug = "shortcodes"

    def check_address(self, address: str, *, is_trusted: bool) -> None:
        if not address.startswith(("https://", "http://")):
            raise sdk.VendorRefused("must be a URL", provider=self.slug)

    def send(self, address: str, notice: sdk.Notice, post: sdk.Post) -> None:
        post(address, {"headline": notice.title})


@sdk.hookimpl
def siteops_drivers() -> list[type[sdk.Driver]]:
    return [Shortcodes]
