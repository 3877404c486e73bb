"""Fetching an environment's files and database into a scratch folder, for a backup or a snapshot."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from siteops_core.backups.contents import DATABASE_FILE, MAIN_PART, Contents, SavedDatabase, SavedPart
from siteops_core.backups.exclusions import never_saved
from siteops_core.backups.parents import Parent
from siteops_core.backups.places import scratch_folder
from siteops_core.backups.repositories import last_good_backup
from siteops_core.jobs.work import Failed, Work
from siteops_core.sdk import SiteConnection, Step, StepFailed
from siteops_core.sites.models import Environment
from siteops_core.wordpress.php import Boot, WordPressNotFound, run_php
from siteops_core.wordpress.transfer.dumping import DATABASE, Dump, dump_database
from siteops_core.wordpress.transfer.frames import stream_php
from siteops_core.wordpress.transfer.layout import Layout, Part, find_layout
from siteops_core.wordpress.transfer.pulling import Progress, pull
from siteops_core.wordpress.transfer.trees import File, sha256_of

REMOTE = Path(__file__).parent / "remote"
SITE_IS_BROKEN = (Step.WORDPRESS, Step.DATABASE)


@dataclass
class Capture:
    folder: Path
    """Laid out as a backup is. With a `parent`, it has only the files that were `fetched`."""
    contents: Contents
    parent: Parent | None = None
    fetched: dict[str, set[str]] = field(default_factory=dict)
    bytes_moved: int = 0
    faults: list[str] = field(default_factory=list)


def progress_of(work: Work, phase: str) -> Progress:
    def show(current: int, total: int) -> None:
        work.show_progress(phase=phase, current=current, total=total, percent=current * 100 // max(total, 1))

    return show


def home_of(connection: SiteConnection) -> str:
    return str(run_php(connection, REMOTE / "home.php", boot=Boot.NONE))


def connection_to(work: Work, environment: Environment) -> SiteConnection:
    is_own = environment.environment_id == work.task.environment_id
    return work.connection if is_own else work.connect(environment.environment_id)


@contextmanager
def captured(
    work: Work,
    environment: Environment,
    *,
    salvage: bool = False,
    expected: dict[str, Part] | None = None,
    parent: Parent | None = None,
) -> Iterator[Capture]:
    """With `salvage`, a site that is broken gives what it has: the `expected` parts, or else its home folder."""
    connection = connection_to(work, environment)
    layout, faults = _look(work, environment, connection, salvage)
    home = layout.home if layout else home_of(connection)
    parts = expected or (layout.parts if layout else {MAIN_PART: Part(home)})
    if layout and expected:
        parts = layout.parts | expected
    unwanted = never_saved(work, home, layout)
    with scratch_folder(work) as folder:
        capture = Capture(folder, Contents(home=home, layout=layout, parts={}), parent, faults=faults)
        # The database comes first: a file that it does not know yet does less harm than a missing one that it does.
        if layout:
            _dump(connection, capture, salvage)
        for name, part in parts.items():
            selection = part.selection(unwanted)
            pulled = pull(
                connection,
                part.folder,
                folder / name,
                selection,
                known=parent.known(name) if parent else None,
                may_be_missing=salvage or name in ("mu_plugins", "uploads"),
                progress=progress_of(work, "downloading"),
            )
            stamps = [pulled.stamps[path] for path in pulled.manifest.files]
            saved = SavedPart(folder=part.folder, selection=selection, manifest=pulled.manifest, stamps=stamps)
            capture.contents.parts[name], capture.fetched[name] = saved, pulled.fetched
            capture.bytes_moved += pulled.bytes_moved
        capture.faults += [*_lost_folders(capture.contents), *_stray_uploads(connection, capture.contents)]
        if not (salvage or any(capture.contents.files())):
            raise Failed(f"{home} holds no files. Check the site's path.")
        yield capture


def _look(
    work: Work, environment: Environment, connection: SiteConnection, salvage: bool
) -> tuple[Layout | None, list[str]]:
    try:
        return find_layout(connection), []
    except StepFailed as error:
        with work.reading() as ctx:
            last = last_good_backup(ctx, environment.environment_id)
        # A place that never held WordPress is a plain site. One that did has lost it.
        if isinstance(error, WordPressNotFound) and not (environment.core or (last and last.database_bytes)):
            return None, []
        if salvage and error.step in SITE_IS_BROKEN:
            return None, [str(error)]
        raise


def _dump(connection: SiteConnection, capture: Capture, salvage: bool) -> None:
    file = capture.folder / DATABASE_FILE
    try:
        dump = dump_database(connection, file)
    except StepFailed as error:
        if not (salvage and error.step in SITE_IS_BROKEN):
            raise
        capture.faults.append(str(error))
        return
    if not dump.has_wordpress:
        fault = f"The database has no table {dump.table_prefix}options."
        if not salvage:
            raise StepFailed(Step.DATABASE, fault)
        capture.faults.append(fault)
    capture.contents.database = saved_database(dump, file)


def saved_database(dump: Dump, file: Path) -> SavedDatabase:
    status = file.stat()
    saved = File(status.st_size, 0o600, int(status.st_mtime), sha256_of(file))
    return SavedDatabase.model_validate({**dump.model_dump(), "file": saved})


def _lost_folders(contents: Contents) -> Iterator[str]:
    """With the disk behind `uploads` unmounted, a backup would look like a good one of a site without uploads."""
    if layout := contents.layout:
        for folder in (layout.content, layout.plugins, layout.themes, layout.uploads):
            name, path = layout.place_of(folder)
            manifest = contents.parts[name].manifest
            if path not in manifest.folders and (path in manifest.links or path in manifest.unreadable):
                yield f"{folder} cannot be read, or is a link that leads nowhere."


def _stray_uploads(connection: SiteConnection, contents: Contents) -> Iterator[str]:
    """They are not followed: a copy's database names the original's folder, which restoring the copy would replace."""
    if (layout := contents.layout) and contents.database and contents.database.has_wordpress:
        saved = [layout.uploads, *(part.folder for name, part in layout.parts.items() if name != "config")]
        if folder := stream_php(connection, REMOTE / "stray_uploads.php", {"saved": saved}, includes=DATABASE):
            yield f"The option upload_path puts uploads in {folder!s:.500}. Make {layout.uploads} a link to it."
