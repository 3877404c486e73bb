"""Changing a site behind an undo point, which is named however the task then fails, a killed worker included."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import delete

from siteops_core.backups.models import ChangeUnderWay
from siteops_core.backups.places import BACKUP
from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.base.mail import Mail
from siteops_core.jobs.claims import TaskEnding
from siteops_core.jobs.operations import CHANGING
from siteops_core.jobs.work import Work
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.organization.users.operator import alert_operator
from siteops_core.sdk import SiteError
from siteops_core.sites.models import Environment
from siteops_core.wordpress.transfer.loading import StagedDatabase
from siteops_core.wordpress.transfer.pushing import StagedFiles

REPLACING = (CHANGING, BACKUP)
"""The locks of an operation that makes a `Change`."""


class Change:
    def __init__(self, work: Work, undo_point: str) -> None:
        self._work = work
        self.undo_point = undo_point
        """Such as "backup 1a2b3c4d". The one that counts is the one at the latest step."""
        self.has_begun = False

    def begin(self) -> None:
        """Call it before touching the site in any way but `apply` and `swap`."""
        with self._work.writing() as ctx:
            ctx.db.merge(ChangeUnderWay(task_id=self._work.task.task_id, undo_point=self.undo_point))
        self.has_begun = True

    def apply(self, files: StagedFiles) -> None:
        changes = files.changes
        if changes:
            with self._step():
                files.apply()
            self._work.say(f"Wrote {len(changes.written):,} files, and removed {len(changes.removed):,} paths.")
        if left := changes.left_behind_links:
            self._work.say(f"Left in place, because they lie behind a link ({len(left):,}): {', '.join(left[:20])}")
        if spared := changes.spared:
            self._work.say(
                f"Left as they are, because no backup holds them ({len(spared):,}): {', '.join(spared[:20])}"
            )

    def swap(self, database: StagedDatabase) -> None:
        with self._step():
            database.swap()
        for line in (f"Replaced {len(database.tables):,} tables.", *database.notes):
            self._work.say(line)

    @contextmanager
    def _step(self) -> Iterator[None]:
        is_first = not self.has_begun
        self.begin()
        try:
            yield
        except SiteError as error:
            if is_first and getattr(error, "code", None) == "unchanged":
                with self._work.writing() as ctx:
                    _forget(ctx, self._work.task.task_id)
                self.has_begun = False
            raise


@subscriber
def name_undo_point(ctx: Context, finished: TaskEnding) -> None:
    task = finished.task
    if not any(lock.startswith(f"{BACKUP}:") for lock in task.locks):
        return
    if (undo_point := _forget(ctx, task.task_id)) is None or task.ok:
        return
    task.error = f"{task.error} The site may be partly changed. The undo point is {undo_point}."
    alert_operator(ctx, Mail(f"A change to {task.label} broke off", [task.error]))
    if environment := ctx.db.get(Environment, task.environment_id or 0):
        record(ctx, environment.site.subject, Action.FAILED, f"Changing {environment.label} failed. {task.error}")


def _forget(ctx: Context, task_id: int) -> str | None:
    forgotten = delete(ChangeUnderWay).where(ChangeUnderWay.task_id == task_id)
    return ctx.db.scalar(forgotten.returning(ChangeUnderWay.undo_point))
