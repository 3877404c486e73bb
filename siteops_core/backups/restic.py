"""The restic program, version 0.14 or later. Its password and location are in no process's arguments."""

import json
import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from siteops_core.backups.models import Repository
from siteops_core.backups.places import workshops_folder
from siteops_core.backups.programs import run_program
from siteops_core.backups.repositories import location_of
from siteops_core.base.settings import PREFIX
from siteops_core.jobs.work import Failed, Work

MISSING = "restic is not installed on the worker. Install it, as with `apt-get install restic`."
_NOT_INHERITED = (PREFIX, "RESTIC_PASSWORD", "RESTIC_REPOSITORY", "RESTIC_KEY_HINT")


class ResticFailed(Failed):
    pass


@dataclass(frozen=True)
class Stored:
    snapshot_id: str
    parent: str | None
    bytes_added: int


class Restic:
    def __init__(self, work: Work, repository: Repository) -> None:
        self._work = work
        self._location = location_of(work.installation, repository)
        cache = workshops_folder(work.installation) / str(repository.environment_id) / "cache"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(_NOT_INHERITED)}
        own = {"RESTIC_REPOSITORY": self._location, "RESTIC_PASSWORD": repository.password}
        self._variables = {"GOGC": "25", **inherited, **own, "RESTIC_CACHE_DIR": str(cache)}

    def initialize(self) -> None:
        try:
            self._run("init")
        except ResticFailed as refusal:
            try:  # A worker may have died just after making it.
                self._run("cat", "config")
            except ResticFailed:
                raise refusal from None

    def store(self, folder: Path, names: Sequence[str], tags: Sequence[str]) -> Stored:
        output = self._run("backup", "--json", "--host=siteops", f"--tag={','.join(tags)}", "--", *names, folder=folder)
        summary = json.loads(output.splitlines()[-1])
        [snapshot] = json.loads(self._run("snapshots", "--json", "--no-lock", summary["snapshot_id"]))
        return Stored(snapshot["id"], snapshot.get("parent"), summary["data_added"])

    def extract(self, snapshot_id: str, folder: Path, paths: Sequence[str] = ()) -> None:
        """Everything comes from the repository itself: the cache could hide damage to it."""
        literal = (re.sub(r"[\\*?\[\]]", r"\\\g<0>", path) for path in paths)
        includes = (f"--include=/{path}" for path in literal)
        self._run("restore", "--no-lock", "--no-cache", snapshot_id, f"--target={folder}", *includes)

    def read(self, snapshot_id: str, path: str, into: IO[bytes] | None = None) -> bytes:
        return self._run("dump", "--no-lock", snapshot_id, f"/{path}", stdout=into)

    def read_through(self, snapshot_id: str) -> None:
        """Fails if any of its data is damaged or gone."""
        with Path(os.devnull).open("wb") as nowhere:
            self._run("dump", "--no-lock", "--no-cache", snapshot_id, "/", stdout=nowhere)

    def delete(self, snapshot_ids: Sequence[str]) -> None:
        self._run("forget", "--prune", *snapshot_ids)

    def _run(self, *arguments: str, folder: Path | None = None, stdout: IO[bytes] | None = None) -> bytes:
        if (program := shutil.which("restic")) is None:
            raise Failed(MISSING)
        command = [program, "--quiet", *arguments]
        ended = run_program(self._work, command, variables=self._variables, folder=folder, stdout=stdout)
        if ended.exit_code and "already locked" in ended.complaint:
            # This removes only the locks of processes that are gone, such as a cancelled backup's.
            run_program(self._work, [program, "unlock"], variables=self._variables)
            ended = run_program(self._work, command, variables=self._variables, folder=folder, stdout=stdout)
        if ended.exit_code:
            said = re.sub(r"://[^/\s]*@", "://", ended.complaint.replace(self._location, "the repository"))
            raise ResticFailed(f"restic {arguments[0]} failed: {said[:600] or f'exit code {ended.exit_code}'}")
        return ended.output
