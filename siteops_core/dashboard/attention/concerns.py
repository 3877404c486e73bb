"""The open alerts and the fleet's totals, over what the caller reaches."""

from sqlalchemy import func, select

from siteops_core.backups.conditions import backups_since, has_backup
from siteops_core.base.context import Context
from siteops_core.dashboard.attention.schemas import Attention
from siteops_core.incidents.alerts import open_alerts
from siteops_core.monitoring.uptime.history import current_state
from siteops_core.monitoring.uptime.models import Monitor, State
from siteops_core.security.vulnerabilities.feeds import feed_state
from siteops_core.sites.access import reachable
from siteops_core.sites.models import PRODUCTION, Environment, Site


def attention(ctx: Context) -> Attention:
    is_watched = Environment.monitor_enabled.expression
    counted = select(
        func.count(),
        func.count().filter(is_watched),
        func.count().filter(is_watched, current_state() == State.UP),
        func.count().filter(has_backup(backups_since(ctx))),
    )
    live = counted.select_from(Site).join(Environment).outerjoin(Monitor).where(Environment.environment == PRODUCTION)
    sites, monitored, up, backed_up = ctx.db.execute(live.where(reachable(ctx.caller))).one()
    reached = select(Environment.environment_id).join(Site).where(reachable(ctx.caller))
    # Worked out here, since a worker that has stopped raises no alert either.
    unchecked = reached.outerjoin(Monitor).where(is_watched, current_state() == State.UNKNOWN)
    return Attention(
        sites=sites,
        monitored=monitored,
        up=up,
        backed_up=backed_up,
        unmonitored=list(ctx.db.scalars(reached.where(~is_watched))),
        unchecked=list(ctx.db.scalars(unchecked)),
        advisories=feed_state(ctx).status if ctx.caller.has_all_sites else None,
        concerns=open_alerts(ctx),
    )
