from sqlalchemy import select
from sqlalchemy.orm import undefer

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.web.endpoints import endpoint
from siteops_core.security.admin_sessions.models import SessionSnapshot
from siteops_core.security.admin_sessions.schemas import Anomalies, AnomaliesQuery, Snapshots, SnapshotsQuery
from siteops_core.sites.models import Environment, Site, SiteStatus
from siteops_core.wordpress.inventory.terms import Severity

_NEWEST_FIRST = SessionSnapshot.session_snapshot_id.desc()


@endpoint("GET", "/sites/{site_id}/{environment}/session-snapshots", needs=Right.STAFF)
def list_session_snapshots(ctx: Context, environment: Environment, query: SnapshotsQuery) -> Snapshots:
    """The environment's session snapshots, newest first."""
    own = select(SessionSnapshot).where(SessionSnapshot.environment_id == environment.environment_id)
    own = own.options(undefer(SessionSnapshot.payload)).order_by(_NEWEST_FIRST).limit(min(max(query.limit, 1), 365))
    return Snapshots.model_validate({"snapshots": ctx.db.scalars(own).all()})


@endpoint("GET", "/session-anomalies", needs=Right.STAFF)
def list_anomalies(ctx: Context, query: AnomaliesQuery) -> Anomalies:
    """The snapshots of active sites that hold an anomaly of at least this severity, newest first."""
    columns = (each for each in SessionSnapshot.__table__.columns if each.name != "payload")
    severities = [each for each in Severity if each.rank >= query.severity.rank]
    wanted = (
        select(*columns, Site.name.label("site_name"), Environment.environment)
        .join_from(SessionSnapshot, Environment)
        .join(Site, Site.site_id == Environment.site_id)
        .where(SessionSnapshot.max_severity.in_(severities), Site.status == SiteStatus.ACTIVE)
    )
    rows = ctx.db.execute(wanted.order_by(_NEWEST_FIRST).limit(min(query.limit, 500))).all()
    return Anomalies.model_validate({"count": len(rows), "anomalies": rows})
