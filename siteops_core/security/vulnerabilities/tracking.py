"""What people are doing about a threat."""

from sqlalchemy import select

from siteops_core.base.clock import as_text, now
from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record
from siteops_core.security.vulnerabilities.models import Progress, Tracking
from siteops_core.sites.models import Environment
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.builds import installs_of
from siteops_core.wordpress.inventory.models import HashedFile, Install
from siteops_core.wordpress.inventory.places import Place, places_on_page
from siteops_core.wordpress.inventory.terms import Named


def track(ctx: Context, named: Named, *, status: Progress | None = None, note: str = "") -> Tracking:
    """Without a `status`, a threat that was not tracked yet is being investigated."""
    named.require("slug", code="missing_slug")
    kind = ComponentType.PLUGIN if named.type is ComponentType.MU_PLUGIN else named.type
    key = {
        "type": kind,
        "slug": named.slug if kind is ComponentType.FILE else named.slug.lower(),
        "version": named.version,
    }
    ctx.db.execute(upsert(ctx.db, Tracking).values(**key, status=Progress.INVESTIGATING).on_conflict_do_nothing())
    tracking = ctx.locked(ctx.db.scalars(select(Tracking).filter_by(**key)).one())
    if status and status is not tracking.status:
        tracking.status, tracking.resolved_at = status, now() if status is Progress.RESOLVED else None
        name = f"{named.slug} {named.version}"
        record(ctx, Subject("threat", tracking.tracking_id, name), Action.UPDATED, f"Marked {name} as {status}")
    if note:
        tracking.notes = [*tracking.notes, {"note": note, "date": as_text(now())}]
    ctx.db.flush()
    return tracking


def places_with(ctx: Context, named: Named) -> list[Place]:
    """Those that have exactly this version."""
    named.require("slug", code="missing_slug")
    if named.type is ComponentType.CORE:
        return list(places_on_page(ctx, Environment.core == named.version, Environment.core != "").values())
    if named.type is ComponentType.FILE:
        having = select(HashedFile.environment_id).where(HashedFile.path == named.slug)
    else:
        having = select(Install.environment_id).where(
            installs_of(named.slug, named.type), Install.version == named.version
        )
    return list(places_on_page(ctx, Environment.environment_id.in_(having)).values())
