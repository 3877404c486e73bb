"""What Production held when another environment last had the same: a hash of each row and file, and none of its data.

With it, what staging has changed can be told from what Production has gained. Without it, every difference counts.
"""

import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field

from siteops_core.base.file_store import FileStore
from siteops_core.hosting.staging.surveys import Side
from siteops_core.jobs.work import Work
from siteops_core.sites.models import Environment
from siteops_core.wordpress.transfer.digests import read_digests
from siteops_core.wordpress.transfer.layout import Layout
from siteops_core.wordpress.transfer.listing import list_folder
from siteops_core.wordpress.transfer.trees import File, is_within, on_local_disk

KEPT = 3
"""For each pair of environments. An older one is needed when staging has been restored."""


@dataclass
class Baseline:
    tables: dict[str, bytearray] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    """By `place_of`."""


def place_of(layout: Layout, path: str) -> str:
    """A name for an absolute path that stays when the site moves."""
    name = next((name for name in ("uploads", "content", "root") if is_within(path, getattr(layout, name))), None)
    return name + path.removeprefix(getattr(layout, name)) if name else path


def file_hashes(layout: Layout, folder: str, files: Mapping[str, File]) -> dict[str, str]:
    return {place_of(layout, f"{folder}/{path}"): file.sha256 for path, file in files.items()}


def baseline_of(side: Side) -> Baseline:
    baseline = Baseline(read_digests(side.connection).tables)
    for part in side.layout.parts.values():
        listing = list_folder(side.connection, part.folder, part.selection(), hashes=True)
        baseline.files |= file_hashes(side.layout, part.folder, listing.files)
    return baseline


class Baselines:
    """`other` is None for zips. Its own database says which copy of `production` it is."""

    def __init__(self, work: Work, production: Environment, other: Side | None) -> None:
        origin = other.survey.copied_from(production) if other else None
        self._store = work.installation.part(FileStore)
        self._folder = f"baselines/{production.environment_id}/{other.environment.environment_id if other else 'zip'}"
        self._copy_id = (origin.copy_id if origin else "") or "unrelated"

    def read(self) -> Baseline | None:
        try:
            with self._store.on_disk(f"{self._folder}/{self._copy_id}.zip") as file, zipfile.ZipFile(file) as archive:
                listed = json.loads(archive.read("listed.json"))
                tables = {name: bytearray(archive.read(str(number))) for number, name in enumerate(listed["tables"])}
        except (FileNotFoundError, zipfile.BadZipFile):
            return None
        return Baseline(tables, listed["files"])

    def write(self, copied: Baseline, rest: Baseline | None, copy_id: str | None = None) -> None:
        """What was not `copied` is as in `rest`."""
        rest = rest or Baseline()
        tables, key = rest.tables | copied.tables, f"{self._folder}/{copy_id or self._copy_id}.zip"
        with on_local_disk():
            with self._store.writing(key) as file, zipfile.ZipFile(file, "w") as archive:
                listed = json.dumps({"tables": list(tables), "files": rest.files | copied.files})
                archive.writestr("listed.json", listed, zipfile.ZIP_DEFLATED)
                for number, rows in enumerate(tables.values()):
                    archive.writestr(str(number), bytes(rows))
            for old in self._store.files(self._folder)[:-KEPT]:
                self._store.delete(old.key)
