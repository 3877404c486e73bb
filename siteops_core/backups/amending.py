"""An undo point, brought up to the moment of the swap with the tables that were written to after it was taken."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from siteops_core.backups.capturing import Capture, mirror_of, saved_database
from siteops_core.backups.contents import CONTENTS_FILE, DATABASE_FILE, Contents
from siteops_core.backups.extracting import extract_all, load_backup
from siteops_core.backups.models import Backup, Reason
from siteops_core.backups.restic import Restic
from siteops_core.backups.taking import store
from siteops_core.base.clock import now
from siteops_core.base.leftovers import temporary_folder
from siteops_core.jobs.work import Work
from siteops_core.sdk import SiteConnection
from siteops_core.wordpress.transfer.dumping import dump_database
from siteops_core.wordpress.transfer.statements import DumpWriter, Kind, read_dump
from siteops_core.wordpress.transfer.trees import on_local_disk

_OF_A_TABLE = (Kind.TABLE, Kind.ROWS)


def amend(work: Work, connection: SiteConnection, backup_id: str, tables: Sequence[tuple[str, str]]) -> Backup:
    """Store a new undo point. `tables` are each one's own name, and the name that it has on the site now."""
    earlier = load_backup(work, work.environment, backup_id)
    with on_local_disk(), temporary_folder(work.installation) as scratch:
        dump = dump_database(connection, scratch / "later.sql", instead=tables)
        folder, contents = _files_of(work, earlier, scratch / "backup")
        try:
            with (folder / DATABASE_FILE).open("wb") as output:
                writer = DumpWriter(output)
                for statement in read_dump(scratch / "later.sql"):
                    if statement.kind in _OF_A_TABLE:
                        writer.write(statement)
                if contents.database:
                    with (scratch / "earlier.sql").open("wb") as file:
                        Restic(work, earlier.repository).read(earlier.backup_id, DATABASE_FILE, file)
                    for statement in read_dump(scratch / "earlier.sql"):
                        if not (statement.kind in _OF_A_TABLE and statement.name in dump.rows):
                            writer.write(statement)
                    dump = contents.database.model_copy(update={"rows": contents.database.rows | dump.rows})
                writer.finish()
            contents.database = saved_database(dump, folder / DATABASE_FILE)
            faults = [] if earlier.is_complete else [f"So is backup {earlier.short_id}, whose files it has."]
            return store(work, work.environment, Capture(folder, contents, faults=faults), Reason.UNDO, now())
        finally:
            (folder / DATABASE_FILE).unlink(missing_ok=True)


def _files_of(work: Work, backup: Backup, spare: Path) -> tuple[Path, Contents]:
    listed = mirror_of(work, work.environment) / CONTENTS_FILE
    if listed.is_file() and hashlib.sha256(text := listed.read_bytes()).hexdigest() == backup.contents_sha256:
        return listed.parent, Contents.model_validate_json(text)
    spare.mkdir()
    return spare, extract_all(work, backup, spare)
