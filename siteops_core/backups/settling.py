"""Bringing a change to its end: finished or undone, saved and cleared. If its own task cannot, a later one does."""

from dataclasses import dataclass
from typing import Any, Self

from pydantic import BaseModel, Field
from sqlalchemy import delete, select, update

from siteops_core.backups.amending import amend
from siteops_core.backups.models import ChangeUnderWay
from siteops_core.backups.places import BACKUP
from siteops_core.backups.schemas import ChangeReport
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.copying import SealingBackup
from siteops_core.base.deferring import deferred, retry_at
from siteops_core.base.events import subscriber
from siteops_core.base.leases import Lease
from siteops_core.base.mail import Mail
from siteops_core.jobs.claims import TaskEnding
from siteops_core.jobs.models import Job, Lane, Task, TaskState
from siteops_core.jobs.operations import CHANGING, Arguments, Operation, operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Failed, Work
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.organization.users.operator import alert_operator
from siteops_core.sdk import SiteConnection, StepFailed
from siteops_core.sites.models import Environment
from siteops_core.wordpress.caches import purge_caches
from siteops_core.wordpress.inventory.operations import start_sync
from siteops_core.wordpress.php import ScriptFailed, may_pass
from siteops_core.wordpress.transfer.cutover import Cutover, Outcome

REPLACING = (CHANGING, BACKUP)
"""The locks of an operation that makes a `Change`."""


class Sequel(BaseModel):
    """The rest of a change, as an operation that is safe to repeat."""

    operation: str
    arguments: Any

    @classmethod
    def of(cls, operation: Operation[Arguments, ChangeReport], arguments: Arguments) -> Self:
        return cls(operation=operation.name, arguments=operation.arguments.dump_python(arguments, mode="json"))


class Unsettled(BaseModel):
    """This is a stored format."""

    cutover: Cutover = Field(default_factory=Cutover)
    is_in_place: bool = False
    groundwork: Cutover | None = None
    """Of files that had to be in place before the database could be reached. It stands or falls with `cutover`."""
    undo_point: str | None = None
    """A backup's id, from the moment at which the live site may be touched."""
    sequel: Sequel | None = None
    outcome: Outcome | None = None
    """Once all that is left is to clear up."""


@dataclass(frozen=True)
class Settled:
    outcome: Outcome
    report: ChangeReport


def settle(work: Work, connection: SiteConnection, unsettled: Unsettled, task_id: int) -> Settled:
    """Each step may be repeated. Afterwards `unsettled.undo_point` is the backup that holds all that was replaced."""
    report = ChangeReport()
    if (outcome := unsettled.outcome) is None:
        outcome = Outcome(is_new=True) if unsettled.is_in_place else unsettled.cutover.conclude(connection)
        if outcome.is_new:
            report = _run_sequel(work, unsettled.sequel, outcome)
            has_tables = unsettled.is_in_place or unsettled.cutover.has_tables
            report.notes += purge_caches(work, connection, needs_database=has_tables)
        if outcome.unsaved and unsettled.undo_point:
            saved = amend(work, connection, unsettled.undo_point, outcome.unsaved)
            work.say(f"Backup {saved.short_id} also has what was written up to the moment of the swap.")
            unsettled.undo_point = saved.backup_id
        unsettled.outcome = outcome
        _store(work, unsettled, task_id)
    if not unsettled.is_in_place:
        unsettled.cutover.clear(connection)
    if unsettled.groundwork:
        if not outcome.is_new:
            # The database is out of reach from here on, so a second attempt must not ask for it.
            unsettled.cutover = Cutover()
            _store(work, unsettled, task_id)
            unsettled.groundwork.revoke(connection)
        unsettled.groundwork.clear(connection)
    return Settled(outcome, report)


def _store(work: Work, unsettled: Unsettled, task_id: int) -> None:
    with work.writing() as ctx:
        noted = update(ChangeUnderWay).filter_by(task_id=task_id)
        ctx.db.execute(noted.values(unsettled=unsettled.model_dump(mode="json")))


def _run_sequel(work: Work, sequel: Sequel | None, outcome: Outcome) -> ChangeReport:
    if sequel is None:
        return ChangeReport()
    found: Operation[Any, ChangeReport] | None = work.installation.declared.find(Operation, sequel.operation)
    if found is None:
        raise Failed(f"This worker does not know the operation {sequel.operation}. Upgrade it.")
    try:
        return found(work, found.arguments.validate_python(sequel.arguments))
    except (StepFailed, ScriptFailed, Failed) as error:
        if isinstance(error, StepFailed) and may_pass(error):
            raise
        outcome.problems.append(str(error))
        return ChangeReport()


@operation("settle-change", lane=Lane.COMMAND, locks=REPLACING, repeatable=True)
def settle_change(work: Work, _: None) -> None:
    settle_earlier(work, must_clear=True)


def settle_earlier(work: Work, *, must_clear: bool = False) -> None:
    """What other tasks have left on the environment. They have ended, since this one has their locks."""
    environment = work.environment
    with work.reading() as ctx:
        rows = ctx.db.scalars(select(ChangeUnderWay).filter_by(environment_id=environment.environment_id)).all()
    for row in rows:
        if row.task_id == work.task.task_id or row.unsettled is None:
            continue
        unsettled = Unsettled.model_validate(row.unsettled)
        try:
            outcome = settle(work, work.connection, unsettled, row.task_id).outcome
        except StepFailed:
            # Leftovers that cannot be cleared from a broken site must not stand in the way of restoring it.
            if must_clear or unsettled.outcome is None:
                raise
            if unsettled.groundwork:  # It must never be taken back from under the change that begins now.
                unsettled.groundwork.clear(work.connection)
            continue
        said = f"The change to {environment.label} that broke off is {'finished' if outcome.is_new else 'undone'}."
        if unsettled.undo_point and (outcome.is_new or outcome.unsaved):
            said += f" What it replaced is in backup {unsettled.undo_point[:8]}."
        work.say(said := " ".join([said, *outcome.problems]))
        with work.writing() as ctx:
            ctx.db.execute(delete(ChangeUnderWay).filter_by(task_id=row.task_id))
            if row.undo_point and (current := ctx.db.get(Environment, environment.environment_id)):
                record(ctx, current.site.subject, Action.UPDATED, said)
                alert_operator(ctx, Mail(f"The change to {environment.label} is settled", [said]))
                start_sync(ctx, [current])


@deferred("settle-changes", ChangeUnderWay.settle_at, by=ChangeUnderWay.task_id)
def start_settling(lease: Lease, task_id: int) -> None:
    """Again and again, until the job has got through and deleted the row."""
    with lease.installation.writing() as ctx:
        if (row := ctx.db.get(ChangeUnderWay, task_id)) is None:
            return
        if (environment := ctx.db.get(Environment, row.environment_id or 0)) is None:
            ctx.db.delete(row)
            return
        unfinished = (Task.environment_id == row.environment_id) & (Task.state != TaskState.DONE)
        if not ctx.db.scalar(select(Task.task_id).join(Job).where(unfinished, Job.operation == settle_change.name)):
            start_job(ctx, settle_change, None, [environment])
        row.settle_at, row.attempts = retry_at(row.attempts // 3, longest=600), row.attempts + 1


@subscriber
def never_settle_after_a_restore(ctx: Context, _: SealingBackup) -> None:
    """The site has moved on since, and a move would be made a second time."""
    ctx.db.execute(update(ChangeUnderWay).values(unsettled=None, settle_at=None))


@subscriber
def follow_up(ctx: Context, ending: TaskEnding) -> None:
    task = ending.task
    if not any(lock.startswith(f"{BACKUP}:") for lock in task.locks):
        return
    if (row := ctx.db.get(ChangeUnderWay, task.task_id)) is None:
        return
    if row.unsettled is None:
        ctx.db.delete(row)
    else:
        row.settle_at = now()
    if task.ok or not row.undo_point:
        return
    state = "The site may be partly changed." if row.unsettled is None else "SiteOps will finish or undo it by itself."
    task.error = f"{task.error} {state} The undo point is {row.undo_point}."
    alert_operator(ctx, Mail(f"A change to {task.label} broke off", [task.error]))
    if environment := ctx.db.get(Environment, task.environment_id or 0):
        record(ctx, environment.site.subject, Action.FAILED, f"Changing {environment.label} failed. {task.error}")
