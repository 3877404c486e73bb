"""Getting files out of a backup, and checking them against the hashes taken when it was made."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from siteops_core.backups.contents import CONTENTS_FILE, DATABASE_PATH, Contents, Damaged, contents_in
from siteops_core.backups.models import Backup
from siteops_core.backups.repositories import backup_named
from siteops_core.backups.restic import Restic
from siteops_core.jobs.work import Work
from siteops_core.sites.models import Environment
from siteops_core.wordpress.transfer.trees import DiskBudget, ancestors_of, parent_of, sha256_of

MOST_PATHS = 1000


def load_backup(work: Work, environment: Environment, backup_id: str) -> Backup:
    with work.reading() as ctx:
        return backup_named(ctx, environment.environment_id, backup_id)


def read_contents(work: Work, backup: Backup) -> Contents:
    return contents_in(backup, Restic(work, backup.repository).read(backup.backup_id, CONTENTS_FILE))


def extract_all(work: Work, backup: Backup, folder: Path) -> Contents:
    DiskBudget(folder).require(backup.file_bytes + backup.database_bytes)
    Restic(work, backup.repository).extract(backup.backup_id, folder)
    if not (folder / CONTENTS_FILE).is_file():
        raise Damaged("its list of contents is missing")
    contents = contents_in(backup, (folder / CONTENTS_FILE).read_bytes())
    _verify(work, contents, folder, [""])
    return contents


def extract_paths(work: Work, backup: Backup, folder: Path, paths: Sequence[str]) -> Contents:
    contents = read_contents(work, backup)
    for path in paths:
        contents.require(path)
    _extract(work, backup, contents, folder, list(paths))
    return contents


def extract_sample(work: Work, backup: Backup, folder: Path, turn: int, turns: int) -> tuple[Contents, int]:
    """The dump, and one of `turns` parts of the files, which together are all. Also returns how many files it has."""
    contents = read_contents(work, backup)
    outside: set[str] = set()
    inside, passed = [], 0
    for path, file in sorted(contents.files()):
        if path == DATABASE_PATH:
            continue
        if min(passed * turns // backup.file_bytes, turns - 1) == turn:
            inside.append(path)
        else:
            outside.update(ancestors_of(path))
        passed += file.size
    # restic tries each path on each file, so whole folders are named where they can be.
    paths = {next((each for each in reversed([*ancestors_of(path)]) if each not in outside), path) for path in inside}
    if len(paths) > MOST_PATHS:
        crowded = {parent for parent, count in Counter(map(parent_of, paths)).items() if parent and count > 100}
        paths = {parent if (parent := parent_of(path)) in crowded else path for path in paths}
    count = sum(1 for _ in contents.chosen(list(paths)))
    if paths := paths | ({DATABASE_PATH} if contents.database else set()):
        _extract(work, backup, contents, folder, list(paths))
    return contents, count


def _extract(work: Work, backup: Backup, contents: Contents, folder: Path, paths: list[str]) -> None:
    DiskBudget(folder).require(sum(file.size for _, file in contents.chosen(paths)))
    Restic(work, backup.repository).extract(backup.backup_id, folder, [contents.stored_path(path) for path in paths])
    _verify(work, contents, folder, paths)


def _verify(work: Work, contents: Contents, folder: Path, paths: list[str]) -> None:
    for path, file in contents.chosen(paths):
        work.stop_if_cancelled()
        extracted = folder / contents.stored_path(path)
        if not extracted.is_file() or sha256_of(extracted) != file.sha256:
            raise Damaged(f"{path} is not the file that was saved")
