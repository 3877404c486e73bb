"""The restic program, version 0.14 or later. Its password and location are in no process's arguments."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO

from pydantic import BaseModel, TypeAdapter

from siteops_core.backups.locations import without_login
from siteops_core.backups.models import Repository
from siteops_core.backups.programs import Errand, run_program
from siteops_core.backups.repositories import location_of
from siteops_core.base.scratch import temporary_folder
from siteops_core.base.settings import PREFIX
from siteops_core.jobs.work import Failed, Work
from siteops_core.sdk import remembered

MISSING = "restic is not installed on the worker. Install it, as with `apt-get install restic`."
UNFINISHED = "unfinished"
"""The tag of a snapshot that is a step on the way to a backup."""
_NOT_INHERITED = (PREFIX, "RESTIC_PASSWORD", "RESTIC_REPOSITORY", "RESTIC_KEY_HINT")
# restic would try each of these again for up to a quarter of an hour.
_REFUSAL = re.compile(
    r"(?i)retrying after [^\n]*(access denied|access key id|signature we calculated|bucket does not exist"
    r"|token has expired)"
)


class ResticFailed(Failed):
    pass


@dataclass(frozen=True)
class Stored:
    snapshot_id: str
    bytes_added: int
    files_read: list[str]
    """Only when it had a parent. Bytes that are not UTF-8 have been replaced."""


class Snapshot(BaseModel):
    id: str
    time: datetime
    tags: list[str] = []
    parent: str | None = None
    original: str | None = None


class Restic:
    def __init__(self, work: Work | Errand, repository: Repository) -> None:
        self._work, self._repository = work, repository
        self._location = location_of(work.installation, repository)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
        own = {"RESTIC_REPOSITORY": self._location, "RESTIC_PASSWORD": repository.password}
        self._variables = {"GOGC": "25", **inherited, **own}

    def initialize(self) -> None:
        try:
            self._run("init")
        except ResticFailed as refusal:
            try:  # A worker may have died just after making it.
                self.require_open()
            except ResticFailed:
                raise refusal from None

    def require_open(self) -> None:
        self._run("cat", "--no-lock", "config")

    def master_key(self) -> str:
        """It is kept, because getting it from the password takes restic half a second."""
        if not self._repository.master_key:
            self._repository.master_key = self._run("cat", "--no-lock", "masterkey").decode()
            with self._work.installation.writing() as ctx:
                ctx.db.get_one(Repository, self._repository.repository_id).master_key = self._repository.master_key
        return self._repository.master_key

    def add_password(self, password: str) -> None:
        with tempfile.TemporaryFile() as file:
            file.write(password.encode())
            self._run("key", "add", "--new-password-file=/dev/stdin", stdin=file)

    def store(self, folder: Path, names: Sequence[str], tags: Sequence[str], *, parent: str | None = None) -> Stored:
        """With a `parent`, a file is not read if it has the size and time that it has there."""
        manner = [f"--parent={parent}", "--ignore-inode", "--ignore-ctime", "-vv"] if parent else ["--force"]
        options = ["--json", "--host=siteops", f"--tag={','.join(tags)}", *manner]
        lines = self._run("backup", *options, "--", *names, folder=folder).splitlines()
        summary = json.loads(lines[-1])
        changed = (json.loads(line)["item"] for line in lines if re.search(rb'"action":"(new|modified)"', line))
        files_read = [item.removeprefix("/") for item in changed if item and not item.endswith("/")]
        return Stored(self._whole_id(summary["snapshot_id"]), summary["data_added"], files_read)

    def snapshots(self, *ids: str) -> list[Snapshot]:
        """Oldest first."""
        listed = TypeAdapter(list[Snapshot] | None).validate_json(self._run("snapshots", "--json", "--no-lock", *ids))
        return sorted(listed or [], key=lambda each: each.time)

    def set_tags(self, snapshot_id: str, tags: Sequence[str]) -> str:
        """Returns the id that the snapshot has then."""
        self._run("tag", f"--set={','.join(tags)}", snapshot_id)
        return next(each.id for each in self.snapshots() if each.original == snapshot_id)

    def extract(self, snapshot_id: str, folder: Path, paths: Sequence[str] = ()) -> None:
        literal = (re.sub(r"[\\*?\[\]]", r"\\\g<0>", path) for path in paths)
        includes = (f"--include=/{path}" for path in literal)
        self._run("restore", "--no-lock", snapshot_id, f"--target={folder}", *includes)

    def read(self, snapshot_id: str, path: str, into: IO[bytes] | None = None) -> bytes:
        return self._run("dump", "--no-lock", snapshot_id, f"/{path}", stdout=into)

    def read_through(self, snapshot_id: str) -> None:
        """Fails if any of its data is damaged or gone."""
        with Path(os.devnull).open("wb") as nowhere:
            self._run("dump", "--no-lock", "--no-cache", snapshot_id, "/", stdout=nowhere)

    def delete(self, snapshot_ids: Sequence[str]) -> None:
        """With them goes what backups that broke off have left. No backup may be under way."""
        if ids := [each.id for each in self.snapshots() if each.id in snapshot_ids or UNFINISHED in each.tags]:
            self._run("forget", *ids)
        self._run("prune")

    def thin_out(self, *, days: int, weeks: int, months: int) -> None:
        counts = f"--keep-daily={days}", f"--keep-weekly={weeks}", f"--keep-monthly={months}"
        self._run("forget", "--prune", "--group-by=host", "--keep-last=3", *counts)

    @remembered
    def _cache(self) -> Path:
        """It lasts for one job: a lasting one would grow with the site, and could hide damage to the repository."""
        return self._work.on_exit.enter_context(temporary_folder(self._work.installation))

    def _whole_id(self, start: str) -> str:
        cached = [file.name for file in self._cache.glob(f"*/snapshots/*/{start}*") if len(file.name) == 64]
        return cached[0] if len(cached) == 1 else self.snapshots(start)[0].id

    def _run(
        self,
        *arguments: str,
        folder: Path | None = None,
        stdin: IO[bytes] | None = None,
        stdout: IO[bytes] | None = None,
    ) -> bytes:
        if (program := shutil.which("restic")) is None:
            raise Failed(MISSING)
        command = [program, *([] if "-vv" in arguments else ["--quiet"]), *arguments]
        variables = self._variables | {"RESTIC_CACHE_DIR": str(self._cache)}
        for is_last in (False, True):
            if stdin:
                stdin.seek(0)
            ended = run_program(
                self._work, command, variables=variables, folder=folder, stdin=stdin, stdout=stdout, hopeless=_REFUSAL
            )
            if is_last or not (ended.exit_code and "already locked" in ended.complaint):
                break
            # This removes only the locks of processes that are gone, such as a cancelled backup's.
            run_program(self._work, [program, "unlock"], variables=variables, hopeless=_REFUSAL)
        if ended.exit_code:
            said = without_login(ended.complaint.replace(self._location, "the repository"))
            if refusal := _REFUSAL.search(said):
                cause = said[refusal.start() :].partition(": ")[2][:300]
                said = f"{cause} Check the storage's address, and the key that the worker has for it."
            message = f"restic {arguments[0]} failed: {said[:600] or f'exit code {ended.exit_code}'}"
            raise ResticFailed(message, code="unread_files" if ended.exit_code == 3 else None)
        return ended.output
