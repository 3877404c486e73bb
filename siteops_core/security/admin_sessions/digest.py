"""The hourly mail about anomalies, and the end of old snapshots."""

from collections import defaultdict
from datetime import timedelta

from sqlalchemy import delete, exists, select, update
from sqlalchemy.orm import aliased

from siteops_core.base.clock import as_text, now
from siteops_core.base.installation import Installation
from siteops_core.base.mail import Mail
from siteops_core.base.recurring import recurring
from siteops_core.organization.users.operator import alert_operator
from siteops_core.security.admin_sessions.models import SessionSnapshot
from siteops_core.security.notices.facts import at_most_a_page
from siteops_core.sites.models import Environment, Site
from siteops_core.wordpress.inventory.terms import SERIOUS

KEPT_IF_ANOMALOUS, KEPT = timedelta(days=365), timedelta(days=90)


@recurring("session-digest", every=timedelta(hours=1))
def send_digest(installation: Installation) -> None:
    """Mail the operator the high and critical session anomalies that no digest has had yet."""
    pending = SessionSnapshot.max_severity.in_(SERIOUS) & SessionSnapshot.alerted_at.is_(None)
    with installation.writing() as ctx:  # The marks and the mail in the outbox are committed together.
        marking = update(SessionSnapshot).where(pending).values(alerted_at=now()).returning(SessionSnapshot)
        snapshots = sorted(ctx.db.scalars(marking), key=lambda each: each.session_snapshot_id)
        if not snapshots:
            return
        names = select(Environment.environment_id, Site.name, Environment.environment).join(Site)
        labels = {own_id: f"{site} ({environment})" for own_id, site, environment in ctx.db.execute(names)}
        lines: defaultdict[int, list[str]] = defaultdict(list)
        for snapshot in snapshots:
            where = f"{labels[snapshot.environment_id]}, {as_text(snapshot.collected_at)} UTC"
            found = [f"{where}: [{each['severity']}] {each['detail']}" for each in snapshot.anomalies]
            lines[snapshot.environment_id] += at_most_a_page(found)
        about = f"{len(lines):,} environments" if len(lines) > 1 else labels[snapshots[0].environment_id]
        said = "Who can take these sites over has changed. Check that each change is meant."
        bullets = [line for own_id in sorted(lines, key=labels.__getitem__) for line in lines[own_id]]
        alert_operator(ctx, Mail(f"Session anomalies: {about}", [said], bullets=bullets))


@recurring("purge-session-snapshots", every=timedelta(days=1))
def purge_snapshots(installation: Installation) -> None:
    """Delete session snapshots after 90 days, or a year if they hold an anomaly. An environment's newest stays."""
    later = aliased(SessionSnapshot)
    is_superseded = exists().where(
        later.environment_id == SessionSnapshot.environment_id,
        later.session_snapshot_id > SessionSnapshot.session_snapshot_id,
    )
    is_dull = SessionSnapshot.max_severity.is_(None) | (SessionSnapshot.created_at < now() - KEPT_IF_ANOMALOUS)
    with installation.writing() as ctx:
        ctx.db.execute(delete(SessionSnapshot).where(SessionSnapshot.created_at < now() - KEPT, is_dull, is_superseded))
