"""What was done to an environment since it was last well."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from urllib.parse import urlsplit

from sqlalchemy import Select, select

from siteops_core.backups.quicksaves.contents import TOPS
from siteops_core.base.context import Context
from siteops_core.domains.models import Domain
from siteops_core.incidents.causes import component_of
from siteops_core.incidents.schemas import Change
from siteops_core.jobs.locks import environment_lock
from siteops_core.jobs.models import Job, Task
from siteops_core.jobs.operations import CHANGING
from siteops_core.organization.activity.models import Activity
from siteops_core.organization.users.models import User
from siteops_core.security.admin_sessions.models import SessionSnapshot
from siteops_core.sites.models import Environment
from siteops_core.updates.models import Outcome, Update, UpdateLog

ONLY_LOOKING = ("quicksave", "diagnose")
"""They take the lock of a change so that nothing changes under them."""
MOST_OF_A_KIND = 20
SYSTEM = "SiteOps"


def by_component(paths: Sequence[str]) -> dict[str, list[str]]:
    grouped = defaultdict(list)
    for path in paths:
        if path.partition("/")[0] in TOPS:
            grouped[component_of(path)].append(path)
    return grouped


def changing_tasks(ctx: Context, environment: Environment, since: datetime) -> list[tuple[Task, str, str | None]]:
    """Each with its operation and the name of whoever started it."""
    tasks = select(Task, Job.operation, User.name).join(Job).outerjoin(User, User.user_id == Job.user_id)
    tasks = tasks.where(Task.environment_id == environment.environment_id, Task.started_at.is_not(None))
    lately = tasks.where(Task.finished_at.is_(None) | (Task.finished_at > since), Job.operation.not_in(ONLY_LOOKING))
    rows = ctx.db.execute(lately.order_by(Task.task_id.desc()))
    return [(task, name, by) for task, name, by in rows if environment_lock(CHANGING, environment) in task.locks]


def changes_since(ctx: Context, environment: Environment, since: datetime, paths: Sequence[str]) -> Iterator[Change]:
    tasks = changing_tasks(ctx, environment, since)
    starters = {task.task_id: name or SYSTEM for task, _, name in tasks}
    updates = select(Update, UpdateLog).join(UpdateLog).filter_by(environment_id=environment.environment_id)
    updaters = {}
    for update, log in ctx.db.execute(updates.where(UpdateLog.started_at > since, Update.status != Outcome.SKIPPED)):
        said = f"{update.slug} {update.version_before} to {update.version}: {update.status.replace('_', ' ')}"
        by = updaters[update.slug] = starters.get(log.task_id, SYSTEM)
        yield Change(kind="update", summary=said, at=log.started_at, by=by, slug=update.slug)
    for component, files in list(by_component(paths).items())[: MOST_OF_A_KIND * 5]:
        slug, more = (
            component.rpartition("/")[2].removesuffix(".php"),
            f" and {len(files) - 3:,} more" * (len(files) > 3),
        )
        yield Change(kind="code", summary=", ".join(files[:3]) + more, slug=slug, by=updaters.get(slug))
    for task, operation, _ in tasks[:MOST_OF_A_KIND]:
        yield Change(
            kind="command", summary=f"Job {task.job_id}, {operation}", at=task.started_at, by=starters[task.task_id]
        )
    snapshots = select(SessionSnapshot).filter_by(environment_id=environment.environment_id)
    for snapshot in ctx.db.scalars(
        snapshots.where(SessionSnapshot.created_at > since, SessionSnapshot.anomaly_count > 0)
    ):
        for anomaly in snapshot.anomalies[:MOST_OF_A_KIND]:
            yield Change(kind="administrator", summary=anomaly["detail"], at=snapshot.collected_at)
    for entry, name in ctx.db.execute(_dns_edits(environment, since)):
        ids = {"domain_id": entry.entity_id, "activity_log_id": entry.activity_log_id}
        yield Change(kind="dns", summary=entry.description, at=entry.created_at, by=name or SYSTEM, **ids)


def _dns_edits(environment: Environment, since: datetime) -> Select[Activity, str]:
    labels = (urlsplit(environment.home_url).hostname or "").split(".")
    domains = select(Domain.domain_id).where(Domain.name.in_([".".join(labels[each:]) for each in range(len(labels))]))
    edits = select(Activity, User.name).outerjoin(User, User.user_id == Activity.user_id)
    edits = edits.where(
        Activity.entity_type == "dns_record", Activity.entity_id.in_(domains), Activity.created_at > since
    )
    return edits.order_by(Activity.activity_log_id.desc()).limit(MOST_OF_A_KIND)
