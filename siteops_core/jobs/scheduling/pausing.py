"""The operator's switch that holds back every scheduled change to sites."""

from sqlalchemy import select, update

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.copying import SealingBackup
from siteops_core.base.database import upsert
from siteops_core.base.events import subscriber
from siteops_core.base.mail import Mail
from siteops_core.base.stored_values import StoredValue, store_value, stored_value
from siteops_core.jobs.scheduling.models import Turn
from siteops_core.jobs.scheduling.schedules import Schedule
from siteops_core.jobs.starting import drop_unbegun_tasks
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record
from siteops_core.organization.users.operator import alert_operator

PAUSED = "scheduled_changes_paused"
_RESTORED = "restored"
AFTER_A_RESTORE = (
    "Scheduled changes and renewals are paused, since some may have happened after the backup was taken. Cancel the "
    "scheduled scripts that have run, move the next renewal of each plan that was billed, and run `siteops resume`."
)
_SUBJECT = Subject("schedule", None, "Scheduled changes")


def is_paused(ctx: Context) -> bool:
    return bool(stored_value(ctx, PAUSED))


def is_paused_by_restore(ctx: Context) -> bool:
    return bool(stored_value(ctx, PAUSED) == _RESTORED)


def may_start_changes(ctx: Context) -> bool:
    """`not is_paused`, for a transaction that starts work: a pause waits for its commit, and so sees that work."""
    ctx.db.execute(upsert(ctx.db, StoredValue).values(name=PAUSED, value=False).on_conflict_do_nothing())
    return not ctx.db.scalar(select(StoredValue.value).filter_by(name=PAUSED).with_for_update(read=True))


def pause(ctx: Context) -> None:
    """Work that is queued is taken back. What has begun runs to its end, since half a change is worse than a whole."""
    if not is_paused(ctx):
        store_value(ctx, PAUSED, True)
        record(ctx, _SUBJECT, Action.DISABLED, "Paused scheduled changes to sites")
    jobs = select(Turn.job_id).where(Turn.schedule.in_(_changing(ctx))).distinct().order_by(Turn.job_id)
    for job_id in filter(None, ctx.db.scalars(jobs).all()):
        drop_unbegun_tasks(ctx, job_id, "Not run: scheduled changes were paused.", PAUSED)


@subscriber
def pause_after_a_restore(ctx: Context, _: SealingBackup) -> None:
    store_value(ctx, PAUSED, _RESTORED)
    alert_operator(ctx, Mail("SiteOps was restored from a backup", [AFTER_A_RESTORE]))


def resume(ctx: Context) -> None:
    if is_paused(ctx):
        store_value(ctx, PAUSED, False)
        held_back = update(Turn).where(Turn.schedule.in_(_changing(ctx)), Turn.owed_since < now())
        ctx.db.execute(held_back.values(owed_since=now()))
        record(ctx, _SUBJECT, Action.ENABLED, "Resumed scheduled changes to sites")


def _changing(ctx: Context) -> list[str]:
    return [each.name for each in ctx.installation.declared.all(Schedule) if each.changes_sites]
