"""An undo point, brought up to the moment of the swap with the tables that were written to after it was taken."""

from collections.abc import Sequence

from siteops_core.backups.capturing import Capture, saved_database
from siteops_core.backups.contents import DATABASE_FILE
from siteops_core.backups.extracting import extract_all, load_backup
from siteops_core.backups.models import Backup, Reason
from siteops_core.backups.parents import Parent
from siteops_core.backups.places import scratch_folder
from siteops_core.backups.restic import Restic
from siteops_core.backups.taking import building_on, store
from siteops_core.base.clock import now
from siteops_core.jobs.work import Work
from siteops_core.sdk import SiteConnection
from siteops_core.wordpress.transfer.dumping import dump_database
from siteops_core.wordpress.transfer.statements import DumpWriter, Kind, read_dump

_OF_A_TABLE = (Kind.TABLE, Kind.ROWS)


def amend(work: Work, connection: SiteConnection, backup_id: str, tables: Sequence[tuple[str, str]]) -> Backup:
    """Store a new undo point. `tables` are each one's own name, and the name that it has on the site now."""
    earlier = load_backup(work, work.environment, backup_id)

    def attempt(parent: Parent | None) -> Backup:
        with scratch_folder(work) as scratch, scratch_folder(work) as folder:
            dump = dump_database(connection, scratch / "later.sql", instead=tables)
            contents = parent.contents.model_copy() if parent else extract_all(work, earlier, folder)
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
            return store(work, work.environment, Capture(folder, contents, parent, faults=faults), Reason.UNDO, now())

    return building_on(work, work.environment, attempt, earlier.backup_id)
