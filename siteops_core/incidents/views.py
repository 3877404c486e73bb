from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import joinedload

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict, NotFound
from siteops_core.base.web.endpoints import Lookup, endpoint, finder
from siteops_core.domains.access import reachable_domains
from siteops_core.domains.models import Domain
from siteops_core.incidents.diagnosing import diagnose
from siteops_core.incidents.mending import mend
from siteops_core.incidents.models import Incident
from siteops_core.incidents.schemas import Cause, CauseKind, Diagnosis, Mending, ShownIncident, Struck
from siteops_core.jobs.results import answer
from siteops_core.jobs.schemas import JobState, Queued, Waitable
from siteops_core.jobs.starting import start_job
from siteops_core.monitoring.uptime.models import Outage
from siteops_core.sites.access import reachable
from siteops_core.sites.models import Environment, Site

MOST_LISTED = 200
_SHOWN_ID = func.coalesce(Incident.part_of, Incident.incident_id)
_NOT_YET = Diagnosis(cause=Cause(kind=CauseKind.UNKNOWN, message="A worker is looking for the cause."))


def _reached(ctx: Context) -> ColumnElement[bool]:
    environments = select(Environment.environment_id).join(Site).where(reachable(ctx.caller))
    return Incident.outage_id.in_(select(Outage.outage_id).where(Outage.environment_id.in_(environments)))


def _parts(ctx: Context, ids: Sequence[int]) -> list[list[Incident]]:
    """For each id, the outages in it that the caller reaches. A worker may have just made it part of another."""
    whole = joinedload(Incident.outage).joinedload(Outage.environment).joinedload(Environment.site)
    wanted = select(Incident).options(whole).where(_SHOWN_ID.in_(ids), _reached(ctx)).order_by(Incident.incident_id)
    parts = defaultdict(list)
    for each in ctx.db.scalars(wanted):
        parts[each.part_of or each.incident_id].append(each)
    return [parts[each] for each in ids if each in parts]


def _diagnosis(ctx: Context, incident: Incident) -> Diagnosis:
    diagnosis = Diagnosis.model_validate(incident.diagnosis or _NOT_YET.model_dump())
    if named := {each.domain_id for each in diagnosis.changes if each.domain_id}:
        own = select(Domain.domain_id).where(Domain.domain_id.in_(named), reachable_domains(ctx.caller))
        reached = {None, *ctx.db.scalars(own)}
        diagnosis.changes = [each for each in diagnosis.changes if each.domain_id in reached]
        diagnosis.remedies = [each for each in diagnosis.remedies if each.domain_id in reached]
    return diagnosis


def _shown(ctx: Context, parts: Sequence[Incident]) -> ShownIncident:
    outages = [each.outage for each in parts]
    first = min(parts, key=lambda each: each.outage.ended_at is not None)
    ends = [each.ended_at for each in outages if each.ended_at]
    return ShownIncident(
        **dict(_diagnosis(ctx, first)),
        incident_id=parts[0].part_of or parts[0].incident_id,
        environments=[
            Struck(
                site_id=each.environment.site_id,
                environment_id=each.environment_id,
                name=each.environment.site.name,
                environment=each.environment.environment,
                problem=each.problem,
                ended_at=each.ended_at,
            )
            for each in outages
        ],
        started_at=min(each.started_at for each in outages),
        diagnosed_at=first.diagnosed_at,
        ended_at=max(ends) if len(ends) == len(outages) else None,
    )


@finder("incident_id")
def find_incident(ctx: Context, lookup: Lookup) -> Incident:
    """Of several outages in one, the first that goes on."""
    named = select(Incident).where((Incident.incident_id == lookup.id) | (Incident.part_of == lookup.id), _reached(ctx))
    if incident := ctx.db.scalar(
        named.join(Outage).order_by(Outage.ended_at.is_not(None), Incident.incident_id).limit(1)
    ):
        return incident
    raise NotFound(f"There is no incident {lookup.id}.")


@endpoint("GET", "/incidents", needs=Right.SITES)
def list_incidents(ctx: Context) -> list[ShownIncident]:
    """The latest 200 outages, newest first, each with its cause, what changed before it, and its remedies."""
    ids = select(_SHOWN_ID).where(_reached(ctx)).distinct().order_by(_SHOWN_ID.desc()).limit(MOST_LISTED)
    return [_shown(ctx, parts) for parts in _parts(ctx, ctx.db.scalars(ids).all())]


@endpoint("GET", "/incidents/{incident_id}", needs=Right.SITES)
def get_incident(ctx: Context, incident: Incident) -> ShownIncident:
    """One incident."""
    return _shown(ctx, next(iter(_parts(ctx, [incident.part_of or incident.incident_id])), [incident]))


@endpoint("POST", "/incidents/{incident_id}/diagnose", needs=Right.SITES, calls_out=True)
def diagnose_again(ctx: Context, incident: Incident, body: Waitable) -> JobState | Queued:
    """Look for the cause again, as after a remedy that did not help."""
    job = start_job(ctx, diagnose, incident.incident_id, [_still_down(incident)])
    return answer(ctx, job, in_background=body.in_background)


@endpoint("POST", "/incidents/{incident_id}/mend", needs=Right.SITES, calls_out=True)
def mend_incident(ctx: Context, incident: Incident, body: Mending) -> JobState | Queued:
    """Run the first remedy, or the one named, and check the site. A remedy that does not help is undone."""
    environment, remedies = _still_down(incident), _diagnosis(ctx, incident).remedies
    if (remedy := next((each for each in remedies if body.remedy in (None, each.name)), None)) is None:
        offered = f"It has only {', '.join(each.name for each in remedies)}." if remedies else "It has none."
        raise Conflict(f"This incident has no such remedy. {offered}", code="no_remedy")
    return answer(ctx, start_job(ctx, mend, remedy, [environment]), in_background=body.in_background)


def _still_down(incident: Incident) -> Environment:
    if incident.outage.ended_at:
        raise Conflict("This outage is over.", code="incident_ended")
    return incident.outage.environment
