"""`backups/` holds the repositories that a release's own code made: a backup of a tiny site, and two commits."""

import base64
import json
import shutil
from pathlib import Path

import pytest

from siteops_core.backups.quicksaves.models import Quicksave
from siteops_core.backups.quicksaves.repository import Repository
from siteops_core.backups.repositories import location_of, repository_of
from siteops_core.sites.models import Environment
from tests.backups.quicksaves.sites import History
from tests.harness.backups import Backups, add_backup_row
from tests.harness.trees import contents, write

pytestmark = pytest.mark.one_database


def unpack(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(base64.b64decode(content))


@pytest.mark.parametrize("file", sorted(Path(__file__).parent.glob("backups/*.json")), ids=lambda file: file.stem)
def test_a_releases_backups_restore_and_are_built_on_and_its_quicksaves_open(siteops, worker, sshd, tmp_path, file):
    record, folder = json.loads(file.read_text()), write(tmp_path / "site", {"index.html": "Defaced"})
    site = siteops.enrol(sshd, folder)
    with siteops.installation.writing() as ctx:
        repository = repository_of(ctx, ctx.db.get_one(Environment, site.environment_id))
        repository.password, repository.is_initialized = record["password"], True
        location = Path(location_of(siteops.installation, repository))
        for previous, commit in zip([None, *record["commits"]], record["commits"], strict=False):
            blank = {"core": "", "core_previous": "", "status": "", "plugin_count": 0, "theme_count": 0}
            lists = {"folders": {}, "plugins": [], "themes": []}
            ctx.db.add(
                Quicksave(environment_id=site.environment_id, hash=commit, previous_hash=previous, **blank, **lists)
            )
    unpack(record["restic"], location)
    (location / "locks").mkdir()
    unpack(record["git"], Repository(siteops.installation, site.environment_id).folder)
    add_backup_row(siteops, site.environment_id, **{name: record[name] for name in ("backup_id", "contents_sha256")})
    backups = Backups(siteops, site)

    backups.restore({"id": record["backup_id"]})

    assert [(folder / name).read_text() for name in ("index.html", "notes/café.txt")] == ["Home", "Note"]
    assert backups.listed()[0]["parent"] == record["backup_id"]
    restored, newer = contents(folder), backups.take()
    shutil.rmtree(folder / "notes")
    backups.restore(newer)
    assert contents(folder) == restored
    difference = History(siteops, site).get(f"/{record['commits'][1]}/filediff", file="plugins/forms/forms.php")
    assert "// one" in difference["content"] and "// two" in difference["content"]
