"""A confirmed outage opens an incident, and a worker looks for its cause, what changed, and what would mend it."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from itertools import islice
from urllib.parse import urlsplit

from sqlalchemy import select

from siteops_core.backups.quicksaves.models import Quicksave
from siteops_core.backups.quicksaves.repository import Repository
from siteops_core.backups.quicksaves.taking import take_quicksave
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.incidents.causes import Findings, component_of, examine
from siteops_core.incidents.changes import by_component, changes_since
from siteops_core.incidents.models import Incident
from siteops_core.incidents.schemas import Cause, CauseKind, Change, Diagnosis, Remedy, RemedyName
from siteops_core.jobs.claims import TaskFinished
from siteops_core.jobs.models import Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Work
from siteops_core.monitoring.uptime.conditions import Explanation, explanations, sites_down
from siteops_core.monitoring.uptime.models import Outage
from siteops_core.monitoring.uptime.results import OutageConfirmed
from siteops_core.monitoring.uptime.settings import UptimeSettings
from siteops_core.organization.activity.models import Activity
from siteops_core.organization.alerts.raising import lock_alerts, refresh
from siteops_core.sdk import Cancelled, SiteError
from siteops_core.sites.models import Environment
from siteops_core.sites.timeline.entries import add_entry
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.text import encode_name

OF_THE_SERVER = (CauseKind.CONNECTION, CauseKind.DATABASE_DOWN, CauseKind.DISK_FULL)
OF_THE_WAY_THERE = (CauseKind.NAME_LOOKUP, CauseKind.CERTIFICATE, CauseKind.CONNECTION)
SLOW_TO_SHOW = timedelta(days=1)
"""DNS and opcode caches can hide a change for this long."""
DNS_LEEWAY = timedelta(hours=1)
"""Beyond a record's TTL, for the vendor to publish it and the monitor to look."""
IN_PLAIN_WORDS = {
    CauseKind.NAME_LOOKUP: "its name did not resolve",
    CauseKind.CERTIFICATE: "its certificate was not valid",
    CauseKind.CONNECTION: "its server did not answer",
    CauseKind.DISK_FULL: "its disk was full",
    CauseKind.MAINTENANCE: "it was left in maintenance mode",
    CauseKind.CODE: "its code had an error",
    CauseKind.UNKNOWN: "the cause is not known",
}


@subscriber
def open_incident(ctx: Context, event: OutageConfirmed) -> None:
    ctx.db.add(incident := Incident(outage=event.outage))
    ctx.db.flush()
    environment = ctx.db.get_one(Environment, event.outage.environment_id)
    # A few dead servers bring a hundred of these at once, just when people need their own commands to run.
    start_job(ctx, diagnose, incident.incident_id, [environment], gives_way=True)


@explanations.answer
def explain_outages(ctx: Context) -> Mapping[int, Explanation]:
    going_on = select(Incident, Environment.address).select_from(Incident).join(Outage).join(Environment)
    return {
        each.outage.environment_id: Explanation(
            each.part_of or each.incident_id,
            Diagnosis.model_validate(each.diagnosis).cause.sentence if each.diagnosis else "",
            each.group,
            is_awaited=bool(address) and not each.diagnosis,
        )
        for each, address in ctx.db.execute(going_on.where(Outage.ended_at.is_(None)))
    }


@operation("diagnose", lane=Lane.COMMAND, repeatable=True)
def diagnose(work: Work, incident_id: int) -> None:
    environment, found = work.environment, examine(work)
    with work.reading() as ctx:
        began = ctx.db.get_one(Incident, incident_id).outage.started_at
        well = _quicksaves_while_well(ctx, environment.environment_id, began)
    differences = _differences(work, well, found)
    changed = list(differences.values())[-1] if differences else []
    cause = _likeliest(found, is_blamed_changed=component_of(found.blamed_path) in by_component(changed))
    with work.writing() as ctx:
        changes = list(changes_since(ctx, environment, began - SLOW_TO_SHOW, changed))
        if found.php and environment.php_version and not f"{found.php}.".startswith(f"{environment.php_version}."):
            changes.append(Change(kind="php", summary=f"PHP {environment.php_version} became {found.php}"))
        changes.sort(key=lambda each: _unlikeliness(each, cause))
        remedies = list(_remedies(cause, component_of(found.blamed_path), differences))
        if cause.kind in OF_THE_WAY_THERE:
            remedies += islice(_dns_remedies(ctx, environment, changes, began), 1)
        _store(ctx, incident_id, Diagnosis(cause=cause, checks=found.checks, changes=changes, remedies=remedies))
    work.say(cause.sentence)


@subscriber
def give_up_on_the_cause(ctx: Context, event: TaskFinished) -> None:
    if event.task.job.operation == diagnose.name and not event.task.ok:
        cause = Cause(kind=CauseKind.UNKNOWN, message=f"The cause could not be looked for. {event.task.error}")
        _store(ctx, event.task.job.arguments or 0, Diagnosis(cause=cause))


def _quicksaves_while_well(ctx: Context, environment_id: int, began: datetime) -> list[str]:
    """Newest first, back to one from before the last check that went well."""
    last_well = began - timedelta(seconds=ctx.installation.configured(UptimeSettings).uptime_interval_seconds)
    own = select(Quicksave.hash, Quicksave.created_at).filter_by(environment_id=environment_id)
    rows = ctx.db.execute(own.where(Quicksave.created_at < began).order_by(Quicksave.quicksave_id.desc()).limit(10))
    hashes = []
    for commit, created_at in rows.all():
        hashes.append(commit)
        if created_at < last_well:
            break
    return hashes


def _differences(work: Work, well: list[str], found: Findings) -> dict[str, list[str]]:
    """The paths in which the site now differs from each of those quicksaves."""
    if not (found.php and well):
        return {}
    try:
        present = take_quicksave(work, even_if_broken=True).hash
        repository = Repository(work.installation, work.environment.environment_id)
        return {each: [encode_name(path) for _, path in repository.changes(each, present)] for each in well}
    except Cancelled:
        raise
    except SiteError as error:
        found.checks["Changes to the code"] = str(error)
        return {}


def _likeliest(found: Findings, *, is_blamed_changed: bool) -> Cause:
    """Code that has not changed, and a database, both fail on a full disk."""
    if found.checks["Home page"] == "ok":
        return Cause(kind=CauseKind.UNKNOWN, message="The site answered again before the cause could be seen.")
    if not found.causes:
        return Cause(kind=CauseKind.UNKNOWN, message="None of the checks shows the cause.")
    first, last = found.causes[0], found.causes[-1]
    may_follow = first.kind is CauseKind.DATABASE_DOWN or (first.kind is CauseKind.CODE and not is_blamed_changed)
    return last if may_follow and last.kind is CauseKind.DISK_FULL else first


def _unlikeliness(change: Change, cause: Cause) -> tuple[bool, float]:
    fits = change.kind == "dns" if cause.kind in OF_THE_WAY_THERE else bool(cause.slug) and change.slug == cause.slug
    return not fits, -(change.at or now()).timestamp()


def _remedies(cause: Cause, blamed: str, differences: Mapping[str, list[str]]) -> Iterator[Remedy]:
    if cause.kind is CauseKind.MAINTENANCE:
        yield Remedy(name=RemedyName.CLEAR_MAINTENANCE, summary="Delete the .maintenance file")
    if cause.kind is CauseKind.CODE and cause.type:
        name = f"the {cause.type} {cause.slug}" if cause.slug else "WordPress's own files"
        if commit := next((each for each, paths in differences.items() if blamed in by_component(paths)), None):
            yield Remedy(name=RemedyName.PUT_BACK, summary=f"Put {name} back as it was", path=blamed, quicksave=commit)
        if cause.type is ComponentType.PLUGIN:
            yield Remedy(name=RemedyName.DEACTIVATE, summary=f"Switch {name} off", path=blamed)


def _dns_remedies(ctx: Context, environment: Environment, changes: list[Change], began: datetime) -> Iterator[Remedy]:
    for edit in (each for each in changes if each.kind == "dns"):
        logged = ctx.db.get_one(Activity, edit.activity_log_id)
        if _leads_to(logged, environment) and _took_effect_at(logged, began):
            ids = edit.model_dump(include={"domain_id", "activity_log_id"})
            yield Remedy(name=RemedyName.UNDO_DNS, summary=f"Undo this DNS edit: {edit.summary}", **ids)


def _took_effect_at(edit: Activity, began: datetime) -> bool:
    """Undoing an edit that the site has worked with, such as a move, would send visitors to its old server."""
    old, new = ((edit.context or {}).get(each) or {} for each in ("old", "new"))
    if all(old.get(each) == new.get(each) for each in ("name", "type", "values", "disabled")):
        return False
    return edit.created_at <= began <= edit.created_at + timedelta(seconds=(old or new)["ttl"]) + DNS_LEEWAY


def _leads_to(edit: Activity, environment: Environment) -> bool:
    host = urlsplit(environment.home_url).hostname
    records = filter(None, ((edit.context or {}).get(each) for each in ("old", "new")))
    names = {each["name"].strip("@") for each in records if each["type"] in ("A", "AAAA", "ANAME", "CNAME")}
    names |= {"www"} if "" in names else set()  # It mostly points at the bare name.
    return host in {f"{name}.{edit.entity_name}".lstrip(".") for name in names}


def _store(ctx: Context, incident_id: int, diagnosis: Diagnosis) -> None:
    lock_alerts(ctx)
    if (incident := ctx.db.get(Incident, incident_id)) is None:
        return
    environment, cause = incident.outage.environment, diagnosis.cause
    if cause.kind in OF_THE_SERVER and environment.address:
        group = f"{cause.kind} {environment.address}"
        alike = select(Incident).join(Outage).where(Incident.group == group, Outage.ended_at.is_(None))
        first = ctx.db.scalar(alike.order_by(Incident.incident_id).limit(1))
        incident.group, incident.part_of = group, (first.part_of or first.incident_id) if first else None
    else:
        incident.group = ""
    if not incident.diagnosed_at:
        why = f"the {cause.type} {cause.slug} had an error" if cause.slug else IN_PLAIN_WORDS.get(cause.kind)
        add_entry(ctx, [environment.site_id], f"{environment.environment} was down: {why or 'its database failed'}.")
    incident.diagnosis, incident.diagnosed_at = diagnosis.model_dump(mode="json"), now()
    refresh(ctx, sites_down, environment.environment_id)
