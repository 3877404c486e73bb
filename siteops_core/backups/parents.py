"""The backup that the next one builds on, so that the worker needs no copy of the site.

In a folder or an S3 bucket, the changes are grafted onto it. Only restic itself can reach any other kind of
repository. There it is shown an empty placeholder for each unchanged file, which it knows by its size and time.
"""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from siteops_core.backups.contents import CONTENTS_FILE, Contents, Damaged, contents_in
from siteops_core.backups.extracting import read_contents
from siteops_core.backups.grafting import changed_folders, graft
from siteops_core.backups.locations import storage_at
from siteops_core.backups.models import Backup, Repository
from siteops_core.backups.repositories import is_in_doubt, kept_backups, location_of
from siteops_core.backups.restic import UNFINISHED, Restic, ResticFailed, Stored
from siteops_core.backups.restic_files import LostData, ResticFiles, UnfitParent, understanding
from siteops_core.jobs.work import Work
from siteops_core.wordpress.text import decode_name
from siteops_core.wordpress.transfer.pulling import Known, create, finish, make_folders
from siteops_core.wordpress.transfer.trees import Manifest

Fetched = Mapping[str, set[str]]
"""By part, the files that lie in the scratch folder."""


@dataclass(frozen=True)
class Parent:
    backup: Backup
    contents: Contents
    files: ResticFiles | None

    def known(self, part: str) -> dict[str, Known]:
        if (saved := self.contents.parts.get(part)) is None:
            return {}
        stamps = saved.stamps or [""] * len(saved.manifest.files)
        return {
            path: Known(stamp, file.sha256, file.size, None if self.files else file.mtime)
            for (path, file), stamp in zip(saved.manifest.files.items(), stamps, strict=True)
        }

    def store(self, restic: Restic, folder: Path, contents: Contents, fetched: Fetched, tags: Sequence[str]) -> Stored:
        """Raises `UnfitParent` rather than store anything but what `contents` lists."""
        manifests = {name: part.manifest for name, part in contents.parts.items()}
        for name in manifests:
            (folder / name).mkdir(exist_ok=True)
        if self.files is None:
            return self._store_with_placeholders(restic, folder, contents, fetched, tags)
        for name, manifest in manifests.items():
            earlier = self.contents.parts[name].manifest if name in self.contents.parts else Manifest()
            make_folders(folder / name, manifest, changed_folders(earlier, manifest))
        changes = restic.store(folder, contents.names, [UNFINISHED])
        with understanding():
            whole = graft(self.files, self.backup.backup_id, changes.snapshot_id, manifests, tags)
        with suppress(OSError):  # A bucket may forbid deleting. Pruning tries again.
            self.files.forget(changes.snapshot_id)
        return replace(changes, snapshot_id=whole)

    def _store_with_placeholders(
        self, restic: Restic, folder: Path, contents: Contents, fetched: Fetched, tags: Sequence[str]
    ) -> Stored:
        real = [name for name in contents.names if name not in contents.parts]
        for name, part in contents.parts.items():
            make_folders(folder / name, part.manifest, part.manifest.folders)
            for path, file in part.manifest.files.items():
                if path in fetched.get(name, ()):
                    real.append(f"{name}/{path}")
                else:
                    os.ftruncate((placeholder := create(folder / name, path)).fileno(), file.size)
                    finish(placeholder, file)
        stored = restic.store(folder, contents.names, [UNFINISHED], parent=self.backup.backup_id)
        # A placeholder that was read is stored as zeros, and a real file that was not read as it used to be.
        read = sorted(path.replace("\ufffd", "") for path in stored.files_read)
        if read != sorted(decode_name(path).decode(errors="ignore").replace("\ufffd", "") for path in real):
            raise UnfitParent("restic did not read exactly the files that have changed")
        return replace(stored, snapshot_id=restic.set_tags(stored.snapshot_id, tags))


def reading_again(parent: Backup, reason: Exception) -> str:
    return f"All files are read again, as backup {parent.short_id} cannot be built on: {reason}."


def parent_in(work: Work, repository: Repository, wanted: str | None = None) -> Parent | None:
    """The repository's latest backup, or the `wanted` one. A repository that has failed a drill is not built on."""
    with work.reading() as ctx:
        own = kept_backups(repository.environment_id).where(Backup.repository_id == repository.repository_id)
        backup = ctx.db.scalar((own.where(Backup.backup_id == wanted) if wanted else own).limit(1))
        if backup is None or is_in_doubt(ctx, repository):
            return None
    with suppress(UnfitParent, Damaged), understanding():
        storage = storage_at(work.installation, location_of(work.installation, repository))
        if storage:
            files = ResticFiles(storage, Restic(work, repository).master_key())
            files.read_indexes()
            try:
                files.require_whole(snapshot := files.snapshot(backup.backup_id))
            except LostData as error:
                work.say(reading_again(backup, error))
                return None
            top = {node["name"]: node for node in files.tree(snapshot["tree"])}
            return Parent(backup, contents_in(backup, files.content(top[CONTENTS_FILE])), files)
    try:
        return Parent(backup, read_contents(work, backup), None)
    except (ResticFailed, Damaged):
        Restic(work, repository).require_open()  # Or the whole site would be fetched in vain.
        return None
