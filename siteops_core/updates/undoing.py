"""Putting an updated component back, from the quicksave that was taken before.

An update is `started` for as long as the site may be half changed, and gets its `reason` as soon as it is judged bad.
So whoever finds one left in that state knows what to do, and what to call it afterwards.
"""

from contextlib import suppress

from sqlalchemy import delete, select
from sqlalchemy.orm import contains_eager, joinedload

from siteops_core.backups.quicksaves.history import find_quicksave
from siteops_core.backups.quicksaves.rollbacks import put_back
from siteops_core.backups.quicksaves.taking import save_and_sync, take_quicksave
from siteops_core.jobs.work import Failed, Work
from siteops_core.sdk import SiteConnection, StepFailed
from siteops_core.updates.health import SITE_STEPS, Health, check_health, let_settle
from siteops_core.updates.models import Offer, Outcome, Update, UpdateLog
from siteops_core.updates.schemas import Component, UpdateResult
from siteops_core.updates.upgrader import installed_version, settle
from siteops_core.wordpress.components import ComponentType

INTERRUPTED = "It was interrupted, and put back."


def restore_files(work: Work, connection: SiteConnection, update: Update) -> None:
    with work.reading() as ctx:
        before = find_quicksave(ctx, update.log.environment_id, update.log.hash_before)
    put_back(work, connection, before, _path_of(update))
    with suppress(StepFailed):  # If the site is still broken, the check that follows says how.
        settle(connection, update)
    let_settle(work, connection)


def undo(work: Work, update: Update, reason: str, outcome: Outcome = Outcome.ROLLED_BACK) -> Health:
    """Put it back, and see whether that mended the site."""
    conclude(work, update, Outcome.STARTED, reason)
    restore_files(work, work.connection, update)
    before = Health.model_validate(update.health_before)
    health = check_health(work, work.connection, before)
    update.database_changed |= health.database not in ("", before.database)
    update.errors_logged = [each for each in health.fatal_errors if each not in before.fatal_errors]
    others = _others(before, update) if update.log.task_id != work.task.task_id else ()
    if still := health.what_broke_since(before, with_logs=False, may_stop=others):
        outcome, reason = Outcome.FAILED, f"{reason} Its files were put back, but the site is still broken. {still}"
    conclude(work, update, outcome, reason)
    return health


def conclude(work: Work, update: Update, outcome: Outcome, reason: str = "") -> None:
    update.status, update.reason = outcome, reason
    with work.writing() as ctx:
        stored = ctx.db.get_one(Update, update.update_id)
        for name in ("status", "reason", "version", "database_changed", "was_interrupted", "notes", "errors_logged"):
            setattr(stored, name, getattr(update, name))
        stored.task_id = work.task.task_id
        if outcome is not Outcome.STARTED:
            stored.rescue_at = None
        if outcome is Outcome.UPDATED:
            taken = {name: getattr(update, name) for name in ("type", "slug", "version")}
            ctx.db.execute(delete(Offer).filter_by(environment_id=update.log.environment_id, **taken))


def put_back_unfinished(work: Work) -> list[Update]:
    """Whatever any task has left half done on this environment. The operation must hold the `CHANGING` lock."""
    with work.reading() as ctx:
        here = select(Update).join(UpdateLog).where(UpdateLog.environment_id == work.environment.environment_id)
        left = ctx.db.scalars(here.where(Update.status == Outcome.STARTED).options(contains_eager(Update.log))).all()
    for update in left:
        if (version := _version_on_site(work, update)) not in ("", update.version, update.version_before):
            conclude(work, update, Outcome.FAILED, f"It broke off, and someone has since installed version {version}.")
        elif update.reason:
            undo(work, update, update.reason)
        else:
            put_back_unjudged(work, work.connection, update)
    return list(left)


def put_back_unjudged(work: Work, connection: SiteConnection, update: Update) -> None:
    restore_files(work, connection, update)
    update.was_interrupted = True
    conclude(work, update, Outcome.FAILED, INTERRUPTED)


def check_again(work: Work, update_id: int) -> UpdateResult:
    """Some time after an update: put it back if the site has become less healthy than it was before it."""
    put_back_unfinished(work)
    update = _load(work, update_id)
    if update.status is not Outcome.UPDATED or _version_on_site(work, update) not in ("", update.version):
        return UpdateResult.model_validate(update)
    before, neighbours = Health.model_validate(update.health_before), _neighbours(work, update)
    before.fatal_errors += [error for each in neighbours for error in each.errors_logged or ()]
    health = check_health(work, work.connection, before)
    if not (reason := health.what_broke_since(before, may_stop=_others(before, update))):
        return UpdateResult.model_validate(update)
    suspects = [each for each in neighbours if each.status is Outcome.UPDATED and f"/{_path_of(each)}" in reason]
    if suspects and f"/{_path_of(update)}" not in reason:
        raise Failed(f"The site has an error in {_path_of(suspects[0])}, which was updated too.", code="unhealthy")
    return revert(work, update_id, reason)


def revert(work: Work, update_id: int, reason: str) -> UpdateResult:
    """Put back an update that had succeeded, unless someone has installed another version since."""
    put_back_unfinished(work)
    update = _load(work, update_id)
    if update.status is Outcome.UPDATED:
        if (version := _version_on_site(work, update, unreadable=update.version)) != update.version:
            raise Failed(f"{reason} It was not put back, as the site now has version {version or 'none'}.")
        take_quicksave(work, even_if_broken=True)
        undo(work, update, reason)
        save_and_sync(work)
    return UpdateResult.model_validate(update)


def _version_on_site(work: Work, update: Update, unreadable: str = "") -> str:
    """Broken core cannot tell its version, and must be put back all the same."""
    try:
        return installed_version(work.connection, update)
    except StepFailed as failure:
        if failure.step not in SITE_STEPS:
            raise
        return unreadable


def _path_of(update: Update) -> str:
    paths = {ComponentType.CORE: "core", ComponentType.PLUGIN: f"plugins/{update.file.partition('/')[0]}"}
    return paths.get(update.type, f"themes/{update.slug}")


def _others(before: Health, update: Update) -> set[str]:
    """After a while, someone may have switched these off on purpose."""
    return before.running.keys() - {Component.model_construct(type=update.type, slug=update.slug).name}


def _neighbours(work: Work, update: Update) -> list[Update]:
    """The site's other recent updates, whose faults are not this one's."""
    here = select(Update).join(UpdateLog).where(UpdateLog.environment_id == update.log.environment_id)
    with work.reading() as ctx:
        others = here.where(Update.update_id != update.update_id).order_by(Update.update_id.desc())
        return list(ctx.db.scalars(others.limit(50)))


def _load(work: Work, update_id: int) -> Update:
    with work.reading() as ctx:
        return ctx.db.get_one(Update, update_id, options=[joinedload(Update.log)])
