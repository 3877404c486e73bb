"""Restoring a backup onto the environment that it came from.

The backup is checked, the site is backed up as it is, and files and tables are placed beside the live ones. Only then
does anything change.
"""

import posixpath
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from siteops_core.backups.capturing import REMOTE, SITE_IS_BROKEN, connection_to, home_of, progress_of
from siteops_core.backups.contents import DATABASE_FILE, DATABASE_PATH, MAIN_PART, Contents
from siteops_core.backups.extracting import extract_all, extract_paths, load_backup
from siteops_core.backups.models import Reason
from siteops_core.backups.places import scratch_folder
from siteops_core.backups.schemas import Choice, RestoreOrder, Scope
from siteops_core.backups.taking import save
from siteops_core.backups.undoing import REPLACING, Change
from siteops_core.base.clock import as_text
from siteops_core.jobs.models import Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.work import Failed, Work
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sdk import Cancelled, SiteError, StepFailed
from siteops_core.sites.models import Environment
from siteops_core.sites.timeline.entries import add_entry
from siteops_core.wordpress.inventory.operations import start_sync
from siteops_core.wordpress.mu_plugins import purpose_of
from siteops_core.wordpress.php import run_php
from siteops_core.wordpress.transfer.layout import Layout, Part, find_layout
from siteops_core.wordpress.transfer.loading import StagedDatabase, staged_database
from siteops_core.wordpress.transfer.pushing import Changes, StagedFiles, staged_files
from siteops_core.wordpress.transfer.statements import read_dump
from siteops_core.wordpress.transfer.trees import Selection, is_within, parent_of

UNDO_POINT_IS_FRESH_FOR = 60
"""Seconds. After a longer upload the site is saved once more, since it went on taking orders meanwhile."""


@dataclass(frozen=True)
class OwnPluginRemoved:
    """A restore took one of our must-use plugins off a site, as the backup is from before it was placed."""

    environment: Environment
    purpose: str


@operation("restore", lane=Lane.COMMAND, locks=REPLACING)
def restore(work: Work, order: RestoreOrder) -> None:
    restore_backup(work, order.backup_id, order)


def restore_backup(
    work: Work, backup_id: str, choice: Choice | None = None, environment: Environment | None = None
) -> None:
    """A step for an operation that holds the `REPLACING` locks. By default it restores everything."""
    environment, choice = environment or work.environment, choice or Choice()
    backup = load_backup(work, environment, backup_id)
    with scratch_folder(work, environment) as folder:
        if choice.scope in (Scope.EVERYTHING, Scope.FILES):
            contents = extract_all(work, backup, folder)
        else:
            contents = extract_paths(work, backup, folder, choice.paths or [DATABASE_PATH])
        _Restore(work, environment, contents, folder, choice).run()
    what = ", ".join(choice.paths[:5]) or {Scope.DATABASE: "the database", Scope.FILES: "the files"}.get(choice.scope)
    said = f"Restored {what or 'everything'} from backup {backup.short_id} of {as_text(backup.created_at)} UTC"
    work.say(f"{said}.")
    with work.writing() as ctx:
        if current := ctx.db.get(Environment, environment.environment_id):
            record(ctx, current.site.subject, Action.RESTORED, f"{said} on {current.label}", backup_id=backup.backup_id)
            add_entry(ctx, [current.site_id], f"{said} ({current.environment})")
            start_sync(ctx, [current])


@dataclass
class _Restore:
    work: Work
    environment: Environment
    saved: Contents
    folder: Path
    choice: Choice

    def __post_init__(self) -> None:
        self._connection = connection_to(self.work, self.environment)
        self._steady = self.work.connect(self.environment.environment_id, cancellable=False)
        self._undo_points: list[str] = []
        self._saved_at = 0.0
        self._undoable = Change(self.work, "")

    def run(self) -> None:
        with_files = self.choice.scope is not Scope.DATABASE
        with_database = self.choice.scope in (Scope.EVERYTHING, Scope.DATABASE) and self.saved.database is not None
        if with_files and with_database and not (self.saved.database and self.saved.database.has_wordpress):
            self.work.say("The database was already damaged when this backup was taken, so it is left as it is.")
            with_database = False
        parts = self._parts_on_site()
        try:
            live = self._take_undo_point(parts)
            is_misconfigured = live.layout is None or (live.database is None and self._login_differs(live))
            if with_files and with_database and is_misconfigured:
                # Only the files can say where the database is, and it may hold newer data than any backup.
                self._change(parts, live, with_files=True, with_database=False)
                live, with_files = self._take_undo_point(parts), False
            self._change(parts, live, with_files=with_files, with_database=with_database)
        except SiteError as error:
            if self._undoable.has_begun or isinstance(error, Cancelled):
                raise
            raise Failed(f"{error} The site was not changed.", code=getattr(error, "code", None)) from error
        if with_database:
            self._check_site()

    def _take_undo_point(self, parts: dict[str, Part]) -> Contents:
        """One that is taken halfway has to be restored before the earlier one."""
        backup, live = save(self.work, self.environment, Reason.UNDO, salvage=True, expected=parts)
        self._undo_points = [backup.short_id, *(self._undo_points if self._undoable.has_begun else ())]
        self._undoable.undo_point = f"backup {' and then '.join(self._undo_points)}"
        self._saved_at = time.monotonic()
        return live

    def _parts_on_site(self) -> dict[str, Part]:
        """Where they were, unless the site has moved since: the old paths may now be another site's."""
        home = home_of(self._connection)
        moved = {} if home == self.saved.home or (layout := self._layout()) is None else layout.parts

        def from_new_home(folder: str) -> str:
            return posixpath.normpath(posixpath.join(home, posixpath.relpath(folder, self.saved.home)))

        return {
            name: Part(moved[name].folder if name in moved else from_new_home(part.folder), part.selection.include)
            for name, part in self.saved.parts.items()
        }

    def _layout(self) -> Layout | None:
        try:
            return find_layout(self._connection)
        except StepFailed as error:
            if error.step in SITE_IS_BROKEN:
                return None
            raise

    def _change(self, parts: dict[str, Part], live: Contents, *, with_files: bool, with_database: bool) -> None:
        with ExitStack() as stages:
            database = self._stage_database(stages, live) if with_database else None
            files = list(self._stage_files(stages, parts, live)) if with_files else []
            if database and time.monotonic() - self._saved_at > UNDO_POINT_IS_FRESH_FOR:
                self._require_saved_database(self._take_undo_point(parts))
            self.work.stop_if_cancelled()
            for staged in files:
                self._undoable.apply(staged)
                self._note_own_plugins(staged.changes)
            if database:
                self._undoable.swap(database)

    def _note_own_plugins(self, changes: Changes) -> None:
        """They are restored like any file, since malware may have got into them too."""
        for path in (*changes.removed, *changes.written):
            if (purpose := purpose_of(path)) is None:
                continue
            fate = "is as it was then" if path in changes.written else "is gone, as the backup lacks it"
            self.work.say(f"SiteOps's own {posixpath.basename(path)} {fate}. Check that it is what you want today.")
            if path not in changes.written:
                with self.work.writing() as ctx:
                    ctx.publish(OwnPluginRemoved(ctx.db.get_one(Environment, self.environment.environment_id), purpose))

    def _require_saved_database(self, live: Contents) -> None:
        if live.database is None and not self.choice.force:
            reason = "The live database could not be saved, so this could not be undone. To go on, send force: true."
            raise Failed(reason, code="no_undo_point")

    def _stage_database(self, stages: ExitStack, live: Contents) -> StagedDatabase:
        assert self.saved.database
        if live.layout is None:
            raise Failed("The site's files do not say where its database is. Restore everything, or the files first.")
        self._require_saved_database(live)
        staging = staged_database(
            self._connection,
            read_dump(self.folder / DATABASE_FILE),
            source_prefix=self.saved.database.table_prefix,
            prefix=live.layout.table_prefix,
            rows=self.saved.database.rows,
            steady=self._steady,
        )
        return stages.enter_context(staging)

    def _stage_files(self, stages: ExitStack, parts: dict[str, Part], live: Contents) -> Iterator[StagedFiles]:
        chosen = [self.saved.place_of(path) for path in self.choice.paths]
        for name, part in self.saved.parts.items():
            include = tuple(path for holder, path in chosen if holder == name) if chosen else ("",)
            if not include:
                continue
            include = part.selection.include if "" in include else include
            exclude = (*part.selection.exclude, *self._left_alone(name, include, live))
            staging = staged_files(
                self._connection,
                self.folder / name,
                parts[name].folder,
                replace(part.selection, include=include, exclude=exclude),
                manifest=part.manifest,
                make_links=live.home == self.saved.home,
                steady=self._steady,
                progress=progress_of(self.work, "uploading"),
            )
            yield stages.enter_context(staging)

    def _left_alone(self, name: str, include: tuple[str, ...], live: Contents) -> Iterator[str]:
        """What a restore could only break, or would remove with no way back, unless it is asked for by name."""
        present, selection = live.parts[name], Selection(include)
        yield from (*present.selection.exclude, *present.manifest.unreadable)
        kept = dict.fromkeys(self._other_sites(name, live), "it is another WordPress")
        if self.saved.layout and live.database and self._login_differs(live):
            settings = [self.saved.layout.place_of(self.saved.layout.config_file), (MAIN_PART, ".env")]
            paths = (path for holder, path in settings if holder == name and path in present.manifest.files)
            kept |= dict.fromkeys(paths, "the site's database settings have changed since the backup")
        for path, reason in kept.items():
            if selection.holds(path) and not (self.choice.paths and any(is_within(each, path) for each in include)):
                self.work.say(f"Left {path} as it is, because {reason}.")
                yield path

    def _other_sites(self, name: str, live: Contents) -> Iterator[str]:
        files, layout = live.parts[name].manifest.files, self.saved.layout
        for path in files:
            folder = parent_of(path)
            is_site = path.endswith("/wp-config.php") and f"{folder}/wp-settings.php" in files
            if is_site and not (layout and is_within(layout.core, f"{self.saved.parts[name].folder}/{folder}")):
                yield folder

    def _login_differs(self, live: Contents) -> bool:
        old, new = self.saved.layout, live.layout
        return bool(old and new and (old.database_login, old.table_prefix) != (new.database_login, new.table_prefix))

    def _check_site(self) -> None:
        try:
            run_php(self._steady, REMOTE / "flush_cache.php")
        except SiteError as error:
            self.work.say(f"Everything is in place, but WordPress does not start. {error}")
