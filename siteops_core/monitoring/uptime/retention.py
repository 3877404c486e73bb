"""Deletes daily uptime and outages, with their incidents, once they are older than the history that is kept."""

from sqlalchemy import delete

from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.base.history import ForgettingHistory
from siteops_core.monitoring.uptime.models import Outage, UptimeDay


@subscriber
def forget_old_uptime(ctx: Context, event: ForgettingHistory) -> None:
    ctx.db.execute(delete(UptimeDay).where(UptimeDay.day < event.before.date()))
    ctx.db.execute(delete(Outage).where(Outage.ended_at < event.before))
