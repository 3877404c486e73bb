"""The steps of a transfer in one call, with no job around them."""

from contextlib import contextmanager

from siteops_core.sdk import SiteError
from siteops_core.wordpress.transfer.cutover import Cutover
from siteops_core.wordpress.transfer.loading import Tables, stage_database
from siteops_core.wordpress.transfer.pushing import compare_files, uploaded
from siteops_core.wordpress.transfer.statements import read_dump


def push(connection, *arguments, **options):
    with uploaded(connection, compare_files(connection, *arguments, **options), connection) as files:
        files.apply(connection)
    return files.changes


@contextmanager
def staged(connection, tables, prefix="wp_"):
    try:
        yield stage_database(connection, tables, prefix)
    finally:
        Cutover(has_tables=True).clear(connection)


def load_database(connection, file, dump, *, prefix, is_exact=True):
    """Returns the notes."""
    tables = Tables(read_dump(file), dump.table_prefix, dump.rows, dump.charset, dump.left_out, is_exact=is_exact)
    cutover = Cutover(has_tables=True)
    try:
        database = stage_database(connection, tables, prefix)
        outcome = cutover.run(connection, [], database, core="", checksums={})
    finally:
        cutover.clear(connection)
    if not outcome.is_new or outcome.problems:
        raise SiteError(str(outcome))
    return database.notes + outcome.notes
