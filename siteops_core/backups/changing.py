"""Putting files and tables onto an environment: the one step that restores, copies and migrations share.

    with Change(work) as change:
        database = change.stage_database(tables, prefix)
        change.upload(files)
        change.take_undo_point()
        change.cut_over(files, database, core=layout.core)

However the block or its worker ends, the site ends up wholly old or wholly new, and with nothing left on it.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Self

from sqlalchemy.exc import OperationalError

from siteops_core.backups.capturing import SITE_IS_BROKEN, progress_of
from siteops_core.backups.contents import Contents
from siteops_core.backups.models import ChangeUnderWay, Reason
from siteops_core.backups.schemas import ChangeReport, Listed
from siteops_core.backups.settling import Sequel, Settled, Unsettled, settle, settle_earlier
from siteops_core.backups.taking import save
from siteops_core.jobs.claims import still_held
from siteops_core.jobs.work import Failed, Work
from siteops_core.sdk import Cancelled, SiteError, StepFailed, remembered
from siteops_core.sdk.connection import SiteConnection
from siteops_core.wordpress.transfer.cutover import Checksums, Cutover, Outcome, read_checksums
from siteops_core.wordpress.transfer.layout import Part
from siteops_core.wordpress.transfer.loading import StagedDatabase, Tables, stage_database
from siteops_core.wordpress.transfer.pushing import StagedFiles

FOREIGN = "they may belong to another program"


class Change:
    """For an operation that holds the `REPLACING` locks, on its own environment."""

    def __init__(self, work: Work) -> None:
        self._work = work
        self.report = ChangeReport()
        self._unsettled: Unsettled | None = None
        self._checksums: Checksums = {}
        self._undo_points: list[str] = []
        """Of the steps that may have changed the site, latest first. That is the order in which to restore them."""

    def __enter__(self) -> Self:
        settle_earlier(self._work)
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        # What cannot be settled now is left to a job of its own.
        with suppress(*((SiteError, OperationalError) if kind else ())):
            self.finish()

    @property
    def has_begun(self) -> bool:
        return bool(self._undo_points)

    @remembered
    def steady(self) -> SiteConnection:
        """A connection that a cancel does not end."""
        return self._work.connect(self._work.environment.environment_id, cancellable=False)

    def note(self, text: str) -> None:
        self.report.notes.append(text)
        self._work.say(text)

    def leave(self, files: StagedFiles, paths: Iterable[str], reason: str) -> None:
        self._left(files.leave(paths), reason)

    def take_undo_point(self, expected: dict[str, Part] | None = None) -> Contents:
        """The site may well be empty or broken: that can be the reason for the change."""
        try:
            self._checksums = read_checksums(self._work.connection)
        except StepFailed as error:
            if error.step not in SITE_IS_BROKEN:
                raise
            self._checksums = {}
        backup, contents = save(self._work, self._work.environment, Reason.UNDO, salvage=True, expected=expected)
        self.report.undo_point = backup.backup_id
        return contents

    def stage_database(self, tables: Tables, prefix: str) -> StagedDatabase:
        self._open().cutover.has_tables = True
        self._record()
        self._work.show_progress(step="Loading the database")
        return stage_database(self._work.connection, tables, prefix)

    def upload(self, files: Sequence[StagedFiles]) -> None:
        cutover = self._open().cutover
        cutover.folders += [each.folder for each in files]
        self._record()
        for each in files:
            each.upload(self._work.connection, cutover.token, progress_of(self._work, "uploading"))

    def describe(self, files: Sequence[StagedFiles], database: StagedDatabase | None) -> None:
        """Put into the report what a cutover does."""
        for each in files:
            self.report.written.add(list(each.changes.written))
            self.report.removed.add(each.changes.removed)
            self._left(each.changes.left_behind_links, "they lie behind a link")
        if database:
            self.report.tables = list(database.tables)
            for note in database.notes:
                self.note(note)

    def lay_groundwork(self, files: Sequence[StagedFiles], *, core: str) -> None:
        """Put files in place that say where the database is. They are taken back unless a `cut_over` follows."""
        self._work.stop_if_cancelled()
        unsettled = self._open()
        groundwork = unsettled.groundwork = unsettled.cutover
        unsettled.cutover = Cutover()
        self._begin(None)
        outcome = groundwork.run(self.steady, files, None, core=core, checksums={})
        if not outcome.is_new:
            raise Failed(outcome.refusal, code="unchanged")
        self._tell(files, None, outcome)

    def cut_over(
        self,
        files: Sequence[StagedFiles],
        database: StagedDatabase | None,
        *,
        core: str,
        guard: Mapping[str, str] | None = None,
        sequel: Sequel | None = None,
    ) -> None:
        """`core` and `guard` are as for `Cutover.run`. The `sequel` is run once the site is new."""
        self._work.stop_if_cancelled()
        unsettled, failure = self._begin(sequel), None
        try:
            unsettled.cutover.run(self.steady, files, database, core=core, checksums=self._checksums, guard=guard)
        except SiteError as error:
            failure = error
        outcome = self._settle().outcome
        if outcome.written_to:
            fate = "Nothing was changed."
            if outcome.unsaved:
                fate = (
                    "The copy was live for a moment, and has been taken back. What the site was sent in that moment"
                    f" is only in backup {(unsettled.undo_point or '')[:8]}."
                )
            raise Failed(
                f"{self._work.environment.label} gained newer data during the copy, in {', '.join(outcome.written_to)}."
                f" {fate} To overwrite it all the same, send force: true.",
                code="newer_data",
            )
        if not outcome.is_new:
            raise failure or Failed(outcome.refusal, code="unchanged")
        self._tell(files, database, outcome)

    def _tell(self, files: Sequence[StagedFiles], database: StagedDatabase | None, outcome: Outcome) -> None:
        if files:
            written, removed = (
                sum(len(getattr(each.changes, name)) for each in files) for name in ("written", "removed")
            )
            self._work.say(f"Wrote {written:,} files, and removed {removed:,} paths.")
        if database:
            self._work.say(f"Replaced {len(database.tables):,} tables.")
        self.describe(files, database)
        self._left(outcome.kept, "they were written during the change")
        for note in outcome.notes:
            self.note(note)
        if outcome.problems:
            raise Failed(f"The change was made, but not all of it. {' '.join(outcome.problems)}", code="partly_changed")

    def finish_with(self, sequel: Sequel) -> None:
        """For a change in place. From now on the `sequel` is run: at the end of the block, or else by a later job."""
        self._work.stop_if_cancelled()
        self._begin(sequel, is_in_place=True)

    def finish(self) -> None:
        if self._unsettled:
            self._settle()

    def begin_elsewhere(self, undo_point: str) -> None:
        """For a change that is not ours to finish or undo."""
        self._undo_points.insert(0, undo_point)
        self._record()

    def _begin(self, sequel: Sequel | None, *, is_in_place: bool = False) -> Unsettled:
        unsettled = self._open()
        unsettled.sequel, unsettled.undo_point, unsettled.is_in_place = sequel, self.report.undo_point, is_in_place
        self._undo_points.insert(0, f"backup {(self.report.undo_point or '')[:8]}")
        self._record()
        return unsettled

    def _open(self) -> Unsettled:
        self._unsettled = self._unsettled or Unsettled()
        return self._unsettled

    def _settle(self) -> Settled:
        unsettled, self._unsettled = self._open(), None
        settled = settle(self._work, self.steady, unsettled, self._work.task.task_id)
        if unsettled.undo_point and not settled.outcome.is_new:
            self._undo_points.clear()
        elif unsettled.undo_point:
            self.report.undo_point = unsettled.undo_point
            self._undo_points[0] = f"backup {unsettled.undo_point[:8]}"
        self.report.notes += settled.report.notes
        self.report.old_address = settled.report.old_address
        self._record()
        if unsettled.is_in_place and settled.outcome.problems:
            raise Failed(" ".join(settled.outcome.problems), code="partly_changed")
        return settled

    def _record(self) -> None:
        row = ChangeUnderWay(
            task_id=self._work.task.task_id,
            environment_id=self._work.environment.environment_id,
            undo_point=" and then ".join(self._undo_points),
            unsettled=self._unsettled.model_dump(mode="json") if self._unsettled else None,
        )
        with self._work.writing() as ctx:
            if still_held(ctx, self._work.task) is None:  # Another worker is settling it by now.
                raise Cancelled("Cancelled.")
            ctx.db.merge(row)

    def _left(self, paths: Sequence[str], reason: str) -> None:
        if paths:
            self.report.left.setdefault(reason, Listed()).add(paths)
            self._work.say(f"Left as they are, because {reason} ({len(paths):,}): {', '.join(paths[:20])}")
