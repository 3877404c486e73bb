"""Putting an updated component back, from the quicksave that was taken before."""

from contextlib import suppress

from sqlalchemy import select
from sqlalchemy.orm import joinedload

from siteops_core.backups.quicksaves.history import find_quicksave
from siteops_core.backups.quicksaves.rollbacks import put_back
from siteops_core.backups.quicksaves.taking import save_and_sync, take_quicksave
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.base.mail import Mail
from siteops_core.jobs.claims import TaskEnding
from siteops_core.jobs.work import Failed, Work
from siteops_core.organization.users.operator import alert_operator
from siteops_core.sdk import SiteConnection, StepFailed
from siteops_core.updates.health import Health, check_health, let_settle
from siteops_core.updates.models import Outcome, Update, UpdateLog
from siteops_core.updates.schemas import UpdateResult
from siteops_core.updates.upgrader import installed_version, settle
from siteops_core.wordpress.components import ComponentType


def restore_files(work: Work, connection: SiteConnection, update: Update) -> None:
    with work.reading() as ctx:
        before = find_quicksave(ctx, update.log.environment_id, update.log.hash_before)
    paths = {ComponentType.CORE: "core", ComponentType.PLUGIN: f"plugins/{update.file.partition('/')[0]}"}
    put_back(work, connection, before, paths.get(update.type, f"themes/{update.slug}"))
    with suppress(StepFailed):  # If the site is still broken, the check that follows says how.
        settle(connection, update)


def undo(work: Work, update: Update, reason: str, outcome: Outcome = Outcome.ROLLED_BACK) -> Health:
    """Put it back, and see whether that mended the site."""
    restore_files(work, work.connection, update)
    let_settle(work)
    before = Health.model_validate(update.health_before)
    health = check_health(work, work.connection, before)
    update.database_changed |= health.database not in ("", before.database)
    if still := health.what_broke_since(before, with_logs=False):
        outcome, reason = Outcome.FAILED, f"{reason} Its files were put back, but the site is still broken. {still}"
    conclude(work, update, outcome, reason)
    return health


def conclude(work: Work, update: Update, outcome: Outcome, reason: str = "") -> None:
    update.status, update.reason = outcome, reason
    with work.writing() as ctx:
        stored = ctx.db.get_one(Update, update.update_id)
        stored.status, stored.reason, stored.version = outcome, reason, update.version
        stored.database_changed, stored.was_interrupted = update.database_changed, update.was_interrupted


def check_again(work: Work, update_id: int) -> UpdateResult:
    """Some time after an update: put it back if the site has become less healthy than it was before it."""
    update = _load(work, update_id)
    before = Health.model_validate(update.health_before)
    # A reason on an update that stands is left by a task that died while it was putting it back.
    if reason := update.reason or check_health(work, work.connection, before).what_broke_since(before):
        return revert(work, update_id, reason)
    return UpdateResult.model_validate(update)


def revert(work: Work, update_id: int, reason: str) -> UpdateResult:
    """Put back an update that had succeeded, unless someone has installed another version since."""
    update = _load(work, update_id)
    if update.status is Outcome.UPDATED:
        if not update.reason:
            with suppress(StepFailed):  # Broken core cannot tell its version, and must be put back all the same.
                if (version := installed_version(work.connection, update)) != update.version:
                    raise Failed(f"{reason} It was not put back, as the site now has version {version or 'none'}.")
            take_quicksave(work, even_if_broken=True)
            conclude(work, update, Outcome.UPDATED, reason)
        undo(work, update, reason)
        save_and_sync(work)
    return UpdateResult.model_validate(update)


def undo_point(update: Update) -> str:
    return f"The site may be partly updated. Quicksave {update.log.hash_before} has its files as they were."


@subscriber
def close_abandoned_log(ctx: Context, event: TaskEnding) -> None:
    """Its task has ended for good without finishing it."""
    if event.task.ok:
        return
    log = ctx.db.scalar(select(UpdateLog).where(UpdateLog.task_id == event.task.task_id))
    if log is None or log.finished_at:
        return
    log.finished_at = now()
    for update in log.updates:
        if update.status is Outcome.STARTED:
            update.status, update.reason = Outcome.FAILED, undo_point(update)
            event.task.error = f"{event.task.error} {update.reason}"
            alert_operator(ctx, Mail(f"An update of {update.slug} on {event.task.label} broke off", [event.task.error]))


def _load(work: Work, update_id: int) -> Update:
    with work.reading() as ctx:
        return ctx.db.get_one(Update, update_id, options=[joinedload(Update.log)])
