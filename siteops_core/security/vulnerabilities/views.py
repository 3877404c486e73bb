from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid
from siteops_core.base.web.endpoints import Trait, endpoint
from siteops_core.security.vulnerabilities.listing import list_threats
from siteops_core.security.vulnerabilities.models import Progress
from siteops_core.security.vulnerabilities.schemas import (
    Remark,
    Resolved,
    Threats,
    Track,
    TrackingRecord,
)
from siteops_core.security.vulnerabilities.tracking import places_with, track
from siteops_core.sites.replies import Target
from siteops_core.sites.timeline.entries import add_entry
from siteops_core.wordpress.inventory.terms import Named


@endpoint("GET", "/security-threats", needs=Right.STAFF, traits=Trait.BY_SITE)
def show_threats(ctx: Context) -> Threats:
    """Every critical or high flaw that some environment has, from advisories and from audited builds, worst first."""
    return list_threats(ctx)


@endpoint("GET", "/security-threats/affected-sites", needs=Right.STAFF)
def list_affected_sites(ctx: Context, query: Named) -> list[Target]:
    """The environments that have exactly this version."""
    return [each.target for each in places_with(ctx, query)]


@endpoint("POST", "/security-threats/track", needs=Right.STAFF)
def track_threat(ctx: Context, body: Track) -> TrackingRecord:
    """Set a threat's status."""
    if body.status not in list(Progress):
        raise Invalid("status", f"must be one of {', '.join(Progress)}", code="invalid_status")
    return TrackingRecord.model_validate(track(ctx, body, status=Progress(body.status)))


@endpoint("POST", "/security-threats/note", needs=Right.STAFF)
def note_threat(ctx: Context, body: Remark) -> TrackingRecord:
    """Add a note to a threat."""
    if not body.note:
        raise Invalid("note", "must not be empty", code="empty_note")
    return TrackingRecord.model_validate(track(ctx, body, note=body.note))


@endpoint("POST", "/security-threats/resolve", needs=Right.STAFF)
def resolve_threat(ctx: Context, body: Remark) -> Resolved:
    """Mark a threat resolved, and say so, with the note, on the timeline of each site that has this version."""
    track(ctx, body, status=Progress.RESOLVED, note=body.note)
    if site_ids := {place.site_id for place in places_with(ctx, body)}:
        add_entry(ctx, site_ids, f"Resolved a security issue in {body.slug} {body.version}. {body.note}".strip())
    return Resolved(affected_sites=len(site_ids))
