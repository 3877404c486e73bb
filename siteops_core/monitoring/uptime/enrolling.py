"""Keeps a monitor for each active environment whose switch is on."""

import random
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, select, update

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import recurring
from siteops_core.monitoring.uptime.models import Monitor, Outage
from siteops_core.monitoring.uptime.settings import UptimeSettings
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.organization.alerts.raising import clear
from siteops_core.sites.models import Environment, Site, SiteStatus

IS_WATCHED: ColumnElement[bool] = Environment.monitor_enabled & (Site.status == SiteStatus.ACTIVE)


def switch_monitor(ctx: Context, environment: Environment, *, on: bool) -> None:
    if ctx.locked(environment).monitor_enabled != on:
        environment.monitor_enabled = on
        action, said = (Action.MONITOR_ON, "on") if on else (Action.MONITOR_OFF, "off")
        description = f"Turned {said} the uptime monitor of {environment.label}"
        record(ctx, environment.site.subject, action, description, environment=environment.environment)
    if on:
        first_check = upsert(ctx.db, Monitor).values(environment_id=environment.environment_id, due_at=now())
        ctx.db.execute(first_check.on_conflict_do_nothing())
    else:
        _stop(ctx, [environment.environment_id])


@recurring("enrol-uptime-monitors", every=timedelta(minutes=1))
def enrol_monitors(installation: Installation) -> None:
    """Start and stop watching the environments that were added, imported, changed or deleted."""
    interval = timedelta(seconds=installation.configured(UptimeSettings).uptime_interval_seconds)
    with installation.writing() as ctx:
        environments = select(Environment.environment_id).join(Site).outerjoin(Monitor)
        new = ctx.db.scalars(environments.where(IS_WATCHED, Monitor.environment_id.is_(None)))
        if rows := [{"environment_id": each, "due_at": now() + interval * random.random()} for each in new]:
            ctx.db.execute(upsert(ctx.db, Monitor).on_conflict_do_nothing(), rows)
        if unwanted := list(ctx.db.scalars(environments.where(~IS_WATCHED, Monitor.environment_id.is_not(None)))):
            _stop(ctx, unwanted)


def _stop(ctx: Context, environment_ids: list[int]) -> None:
    """An open outage ends without a mail, since nobody saw the site come back."""
    ctx.db.execute(delete(Monitor).where(Monitor.environment_id.in_(environment_ids)))
    still_open = update(Outage).where(Outage.environment_id.in_(environment_ids), Outage.ended_at.is_(None))
    ctx.db.execute(still_open.values(ended_at=now()))
    clear(ctx, "down", environment_ids, is_announced=False)
