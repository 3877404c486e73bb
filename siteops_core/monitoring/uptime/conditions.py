"""Sites that are down, and certificates that expire."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import select

from siteops_core.base.clock import as_text, now
from siteops_core.base.context import Context
from siteops_core.base.queries import Query
from siteops_core.monitoring.uptime.models import Monitor, State
from siteops_core.organization.alerts.kinds import Finding, condition
from siteops_core.organization.alerts.models import Urgency
from siteops_core.sites.findings import found_at, looked_at
from siteops_core.sites.models import Environment

CERTIFICATE_NOTICE = timedelta(days=14)


@dataclass(frozen=True)
class Explanation:
    incident_id: int
    cause: str
    group: str
    is_awaited: bool


explanations: Query[[], Mapping[int, Explanation]] = Query()
"""Of the outages that go on, by environment id."""


@condition("down", "Down", Urgency.CRITICAL)
def sites_down(ctx: Context, environment_id: int | None) -> Iterator[Finding]:
    wanted = looked_at(environment_id, Monitor.problem, Monitor.since, Environment.address, Environment.home_url)
    down = wanted.join(Monitor).where(Environment.monitor_enabled, Monitor.state == State.DOWN)
    if not (rows := ctx.db.execute(down).all()):
        return
    failing = select(Environment.address).join(Monitor).where(Monitor.failures > 0, Monitor.state != State.DOWN)
    in_doubt, explained = set(ctx.db.scalars(failing.where(Environment.address != ""))), explanations(ctx)
    for row in rows:
        why = explained.get(row.environment_id)
        yield found_at(
            row,
            " ".join(filter(None, [row.problem, why.cause if why else ""])),
            key=row.since,
            at=row.since,
            evidence=[row.home_url],
            links={"incident_id": why.incident_id} if why else {},
            group=why.group if why else "",
            is_held=bool(why and why.is_awaited) or row.address in in_doubt,
        )


@condition("certificate", "Certificate expiring", Urgency.MEDIUM)
def expiring_certificates(ctx: Context, environment_id: int | None) -> Iterator[Finding]:
    end, stage = Monitor.certificate_expires_at, Monitor.certificate_warning
    wanted = looked_at(environment_id, Environment.home_url, end, stage).join(Monitor)
    for row in ctx.db.execute(wanted.where(Environment.monitor_enabled, end < now() + CERTIFICATE_NOTICE)):
        marks = [f"{as_text(row.certificate_expires_at)} {row.certificate_warning}"] * bool(row.certificate_warning)
        yield found_at(row, row.home_url, at=row.certificate_expires_at, evidence=[row.home_url], marks=marks)
