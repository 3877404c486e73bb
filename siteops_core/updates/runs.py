"""The safe update: check the site, update one component, check again, and put that component back if it broke."""

import time
from contextlib import suppress

from sqlalchemy import delete, select
from sqlalchemy.orm import joinedload, selectinload

from siteops_core.backups.quicksaves.repository import Repository
from siteops_core.backups.quicksaves.taking import save_and_sync, take_quicksave
from siteops_core.base.clock import now
from siteops_core.jobs.models import Task
from siteops_core.jobs.work import Failed, Work
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sdk import SiteError, StepFailed
from siteops_core.updates import undoing
from siteops_core.updates.appearance import judge_look, photograph
from siteops_core.updates.extending import StepRefused, follow_up
from siteops_core.updates.health import SITE_STEPS, Health, check_health, let_settle, reason_of, why_home_page_fails
from siteops_core.updates.models import Outcome, Update, UpdateLog
from siteops_core.updates.packages import Package
from siteops_core.updates.schemas import Component, Manner, UpdateResult
from siteops_core.updates.undo_points import undo_point_for
from siteops_core.updates.upgrader import Installed, Upgrader, installed_version, settle, survey
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.php import Boot, ScriptFailed

UNFIT = "The site was already unhealthy."
UPGRADER_ENDS_WITHIN = 4
"""Seconds after its connection closed. See guard.sh."""


class Unfit(Failed):
    """The site was not touched, as nothing could be told from checking it afterwards."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"{UNFIT} {reason}", code="unhealthy")


class NoPackage(Failed):
    """The site could not fetch the package, so nothing was changed."""


class Run:
    """One task's updates. It needs the `CHANGING` and `BACKUP` locks, and first puts back what was left half done."""

    def __init__(self, work: Work, *, force: bool = False, manner: Manner | None = None) -> None:
        self._work, self._force, self._manner = work, force, manner or Manner()
        self._health: Health | None = None
        self._log: UpdateLog | None = None
        self._backup_id: str | None = None
        self.results: list[UpdateResult] = []
        self.left_broken = self._has_landed = False
        self._resume()

    def survey(self, look_for: list[ComponentType]) -> Upgrader:
        try:
            return survey(self._work.connection, look_for)
        except StepFailed as failure:
            if failure.step not in SITE_STEPS:
                raise
            if not self._force:
                raise Unfit(f"Loading WordPress: {failure.reason}") from None
        return survey(self._work.connection, look_for, Boot.CORE)

    def result_for(self, component: Component) -> UpdateResult | None:
        return next((each for each in self.results if (each.type, each.slug) == (component.type, component.slug)), None)

    def update(self, upgrader: Upgrader, installed: Installed, version: str, package: Package | None) -> UpdateResult:
        before = self._health or check_health(self._work, self._work.connection)
        if not self._force and (reason := before.why_unfit()):
            raise Unfit(reason)
        picture = photograph(self._work, before) if self._manner.with_screenshots else None
        self._has_landed = False
        update = self._begin(installed, version, before)
        try:
            self._health = self._try(upgrader, update, package, before, picture)
        except NoPackage as failure:
            self._health = before
            undoing.conclude(self._work, update, Outcome.SKIPPED, f"The package could not be fetched. {failure}")
            return self._tell(update)
        except Exception:
            self._rescue(update)
            raise
        self.left_broken = self._health.what_broke_since(before, with_logs=False) is not None
        return self._tell(update)

    def finish(self) -> None:
        """Take the second quicksave, and close the log."""
        if self._log is None:
            return
        work, after = self._work, save_and_sync(self._work)
        repository = Repository(work.installation, work.environment.environment_id)
        summary = repository.summary(self._log.hash_before, after.hash) if after else ""
        with work.writing() as ctx:
            log = ctx.db.get_one(UpdateLog, self._log.update_log_id)
            log.finished_at, log.status = now(), summary
            if after:
                log.hash_after, log.core = after.hash, after.core
                log.plugin_count, log.theme_count = after.plugin_count, after.theme_count
            for each in self.results:
                action = Action.UPDATED if each.status is Outcome.UPDATED else Action.FAILED
                said = f"{work.environment.label}: {sentence(each)}"
                record(ctx, work.environment.site.subject, action, said, environment_id=log.environment_id)

    def _try(
        self, upgrader: Upgrader, update: Update, package: Package | None, before: Health, picture: bytes | None
    ) -> Health:
        work, connection = self._work, self._work.connection
        try:
            upgrader.install(connection, update, package)
        except ScriptFailed as failure:
            if failure.code == "no_package":
                raise NoPackage(str(failure)) from None
            return undoing.undo(work, update, f"WordPress's upgrader failed: {failure}", Outcome.FAILED)
        except StepFailed as failure:
            return undoing.undo(work, update, f"WordPress's upgrader broke off: {reason_of(failure)}", Outcome.FAILED)
        self._has_landed = True
        try:
            version = installed_version(connection, update)
            settle(connection, update)
        except StepFailed as failure:
            return undoing.undo(work, update, f"Loading WordPress: {reason_of(failure)}")
        if version != update.version:
            reason = f"The upgrader reported success, but the version is {version or 'unreadable'}."
            return undoing.undo(work, update, reason, Outcome.FAILED)
        name = Component.model_construct(type=update.type, slug=update.slug).name
        update.notes = " ".join(filter(None, [*let_settle(work), before.what_is_unchecked(name)]))
        after = check_health(work, connection, before)
        if not after.what_broke_since(before):
            try:
                after = self._follow_up(update, before) or after
            except StepRefused as failure:
                update.database_changed = check_health(work, connection, before).database not in ("", before.database)
                return undoing.undo(work, update, str(failure))
        update.database_changed = after.database not in ("", before.database)
        if broken := after.what_broke_since(before):
            return undoing.undo(work, update, broken)
        look = judge_look(work, after, picture)
        if look.fault:
            return undoing.undo(work, update, look.fault)
        update.notes = f"{update.notes} {look.note or ''}".strip()
        undoing.conclude(work, update, Outcome.UPDATED)
        return after

    def _follow_up(self, update: Update, before: Health) -> Health | None:
        """The site's health afterwards, if a step did something."""
        work = self._work
        with work.reading() as ctx:
            notes = follow_up(ctx, work, update)
        if not notes:
            return None
        update.notes = " ".join([update.notes, *notes]).strip()
        let_settle(work)
        return check_health(work, work.connection, before)

    def _begin(self, installed: Installed, version: str, health: Health) -> Update:
        work, shared = self._work, self._manner.as_offered
        if self._backup_id is None:
            self._backup_id = undo_point_for(work, installed.component, version, shared=shared, salvage=self._force)
        if self._log is None:
            before = take_quicksave(work)
            self._log = UpdateLog(
                environment_id=before.environment_id,
                task_id=work.task.task_id,
                hash_before=before.hash,
                hash_after=before.hash,
                core=before.core,
                core_previous=before.core,
                plugin_count=before.plugin_count,
                theme_count=before.theme_count,
            )
            with work.writing() as ctx:
                ctx.db.add(self._log)
        update = Update(
            **installed.model_dump(include={"type", "slug", "file"}),
            update_log_id=self._log.update_log_id,
            version_before=installed.version,
            version=version,
            health_before=health.model_dump(),
            backup_id=self._backup_id,
            task_id=work.task.task_id,
        )
        with work.writing() as ctx:
            ctx.db.add(update)
            ctx.db.flush()
            ctx.db.refresh(update, ["log"])
        return update

    def _rescue(self, update: Update) -> None:
        """After a cancel or a lost connection. If this fails too, `rescuing` takes over when the task has ended."""
        work = self._work
        time.sleep(UPGRADER_ENDS_WITHIN)
        with work.reading() as ctx:
            attempt = ctx.db.scalar(select(Task.attempt).where(Task.task_id == work.task.task_id))
        if attempt != work.task.attempt:
            return
        if self._has_landed and not update.reason:
            verdict = why_home_page_fails(work, Health.model_validate(update.health_before))
            undoing.conclude(work, update, Outcome.STARTED, verdict or "")
        with suppress(SiteError):
            connection = work.connect(work.environment.environment_id, cancellable=False)
            if update.reason:
                undoing.restore_files(work, connection, update)
                undoing.conclude(work, update, Outcome.ROLLED_BACK, update.reason)
            else:
                undoing.put_back_unjudged(work, connection, update)
            self._tell(update)

    def _resume(self) -> None:
        work = self._work
        undoing.put_back_unfinished(work)
        with work.reading() as ctx:
            own = select(UpdateLog).where(UpdateLog.task_id == work.task.task_id)
            self._log = ctx.db.scalar(own.options(selectinload(UpdateLog.updates).options(joinedload(Update.log))))
        for update in self._log.updates if self._log else ():
            self._backup_id = update.backup_id  # A new one could hold what the first try did to the database.
            if update.was_interrupted:
                with work.writing() as ctx:
                    ctx.db.execute(delete(Update).where(Update.update_id == update.update_id))
            else:
                self._tell(update)

    def _tell(self, update: Update) -> UpdateResult:
        self.results.append(result := UpdateResult.model_validate(update))
        self._work.say(sentence(result))
        return result


def sentence(result: UpdateResult) -> str:
    name = Component.model_construct(type=result.type, slug=result.slug).name
    said = {
        Outcome.UPDATED: f"Updated {name} from {result.version_before} to {result.version}.",
        Outcome.ROLLED_BACK: f"Put {name} back from {result.version} to {result.version_before}.",
        Outcome.SKIPPED: f"Skipped {name} {result.version}".rstrip() + ".",
    }.get(result.status, f"Could not update {name} to {result.version or 'this package'}.")
    return " ".join(
        filter(None, [said, result.reason, result.notes, database_note(result.database_changed, result.backup_id)])
    )


def database_note(changed: bool, backup_id: str | None) -> str:
    remedy = f"Backup {backup_id} is from before that." if backup_id else "There is no backup from before that."
    return f"The update changed the database. {remedy}" if changed else ""
