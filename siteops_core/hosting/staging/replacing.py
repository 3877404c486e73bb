"""Replacing an environment's files and database over SSH.

Everything is uploaded, loaded and rewritten beside the live site first. Until the tables are swapped, a failure of any
kind leaves the site as it was.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from siteops_core.backups.capturing import never_saved
from siteops_core.backups.models import Reason
from siteops_core.backups.taking import save
from siteops_core.backups.undoing import Change
from siteops_core.hosting.staging.files import Files, core_of, deliveries
from siteops_core.hosting.staging.newer_data import refuse_to_lose_data
from siteops_core.hosting.staging.own_plugins import safeguard
from siteops_core.hosting.staging.rewriting import Moves, front_page, rewrite, verify, verify_front_page
from siteops_core.hosting.staging.surveys import ORIGIN_OPTION, Mark, Side, Survey, survey_of
from siteops_core.jobs.work import Failed, Work
from siteops_core.sdk import SiteError
from siteops_core.wordpress.transfer.loading import staged_database
from siteops_core.wordpress.transfer.pushing import staged_files
from siteops_core.wordpress.transfer.statements import Statement


@dataclass(frozen=True)
class Replacement:
    files: Files
    statements: Iterable[Statement]
    table_prefix: str
    rows: Mapping[str, int] | None = None
    source: Side | None = None
    """None for a zip."""
    keeps_address: bool = False
    """The target takes the address that comes with the database."""


def undoable_change(work: Work) -> Change:
    """Back the target up. It may well be empty or broken: that can be the reason for replacing it."""
    backup, saved = save(work, work.environment, Reason.UNDO, salvage=True)
    if saved.database is None:
        raise Failed("The target's database could not be saved first, so nothing was changed.", code="no_undo_point")
    return Change(work, f"backup {backup.short_id}")


def require_same_kind(is_network: bool, target: Side) -> None:
    if is_network != target.layout.multisite:
        kinds = "a network cannot replace a single site" if is_network else "a single site cannot replace a network"
        raise Failed(
            f"Nothing was changed: {kinds}, because the target keeps its wp-config.php.", code="invalid_target"
        )


def replace_site(
    work: Work, target: Side, new: Replacement, scratch: Path, *, force: bool, marks: Sequence[Mark] = ()
) -> None:
    if not (target.home or new.keeps_address):
        raise Failed(
            f"{target.environment.label} has no address. Install WordPress there, or set WP_HOME in its wp-config.php.",
            code="invalid_target",
        )
    connection, steady = target.connection, work.connect(target.environment.environment_id, cancellable=False)
    worked_before = bool(target.home) and not front_page(work, target.home).problem
    if new.files.core is None or new.files.core != core_of(target.layout):
        work.say("The target keeps its own WordPress core, as the source has none in the same place.")
    with ExitStack() as staging:
        work.show_progress(step="Uploading files")
        uploads, unsaved = [], never_saved(work, target.layout.home, target.layout)
        for each in deliveries(new.files, target, scratch):
            uploading = staged_files(
                connection, each.tree, each.folder, each.selection, steady=steady, irreplaceable=each.inside(unsaved)
            )
            uploads.append(staging.enter_context(uploading))
        work.show_progress(step="Loading the database")
        database = staging.enter_context(
            staged_database(
                connection,
                new.statements,
                source_prefix=new.table_prefix,
                prefix=target.layout.table_prefix,
                rows=new.rows,
                steady=steady,
            )
        )
        home = _adapt(work, target, new, database.tables)
        # This late, the undo point also holds what the site gained during the upload.
        change = undoable_change(work)
        with suppress(SiteError):  # A target that is broken or empty gets it below.
            safeguard(work, target)
        if target.environment.is_production and not force:
            refuse_to_lose_data(target, connection, database.tables, marks)
        work.stop_if_cancelled()
        change.swap(database)  # First, so that no order has the time to arrive after that check.
        for upload in uploads:
            change.apply(upload)
    verify(steady, home)
    safeguard(work, replace(target, connection=steady))
    if home == target.home:
        verify_front_page(work, home, worked_before=worked_before)


def own_options(target: Side, source: Side | None) -> dict[str, str]:
    """The target's choice about search engines stays its own."""
    indexing = {} if target.survey.blog_public is None else {"blog_public": target.survey.blog_public}
    return {**indexing, ORIGIN_OPTION: source.as_origin if source else ""}


def _adapt(work: Work, target: Side, new: Replacement, tables: Mapping[str, str]) -> str:
    """Make the waiting tables the target's own. Returns the address that they then hold."""
    arrived = survey_of(target.connection, tables)
    require_same_kind(arrived.is_network, target)
    options = own_options(target, new.source)
    if not (new.source.home if new.source else arrived.stored_home):
        raise Failed("The source's database holds no valid address, so nothing was changed.", code="invalid_source")
    if new.keeps_address:
        _refuse_fixed_address(target, arrived.stored_home)
        rewrite(work, target.connection, tables, options=options)
        return arrived.stored_home
    options |= {"home": target.home, "siteurl": _siteurl(target)}
    addresses, folders = _addresses(arrived, new.source, target), _folders(new.source, target)
    rewrite(work, target.connection, tables, addresses=addresses, folders=folders, options=options)
    return target.home


def _refuse_fixed_address(target: Side, home: str) -> None:
    survey = target.survey
    if survey.fixed_home not in ("", home) or (survey.fixed_network and survey.fixed_network != home.split("/")[2]):
        raise Failed(
            f"The zip is of {home}, and wp-config.php fixes another address. Nothing was changed."
            " Change it there, or send update_urls: true.",
            code="fixed_address",
        )


def _addresses(arrived: Survey, source: Side | None, target: Side) -> Moves:
    moves = [(source.home, target.home), (_content_url(source), _content_url(target))] if source else []
    moves.append((arrived.stored_home, target.home))
    # Where WordPress has a folder of its own, links to that folder follow it.
    siteurl = _siteurl(source) if source else arrived.stored_siteurl
    return moves if siteurl in (old for old, _ in moves) else [*moves, (siteurl, _siteurl(target))]


def _folders(source: Side | None, target: Side) -> Moves:
    """A path as short as /www could be part of anything."""
    pairs = [(getattr(source.layout, name), getattr(target.layout, name)) for name in ("root", "content") if source]
    return [(old, new) for old, new in pairs if old != new and old.count("/") > 1]


def _siteurl(side: Side) -> str:
    core = core_of(side.layout)
    return side.survey.siteurl or (side.home if core in (None, ".") else f"{side.home}/{core}")


def _content_url(side: Side) -> str:
    return side.survey.fixed_content_url or f"{_siteurl(side)}/wp-content"
