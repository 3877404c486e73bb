"""Replacing an environment's files and database over SSH.

Everything is uploaded, loaded and rewritten beside the live site first. Until the tables are swapped, a failure of any
kind leaves the site as it was.
"""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from siteops_core.backups.changing import Change
from siteops_core.backups.exclusions import never_saved
from siteops_core.backups.schemas import ChangeReport
from siteops_core.backups.settling import Sequel
from siteops_core.hosting.staging.baselines import Baseline, Baselines, file_hashes
from siteops_core.hosting.staging.files import Files, core_of, deliveries
from siteops_core.hosting.staging.newer_data import Losses, lost_rows, spare_newer_files
from siteops_core.hosting.staging.own_plugins import safeguard
from siteops_core.hosting.staging.rewriting import Moves, rewrite, rewrite_files, verify, verify_front_page
from siteops_core.hosting.staging.surveys import ORIGIN_OPTION, Origin, Side, Survey, look_at, survey_of
from siteops_core.jobs.operations import operation
from siteops_core.jobs.work import Failed, Work
from siteops_core.sdk import SiteError
from siteops_core.wordpress.front_page import FrontPage
from siteops_core.wordpress.transfer.digests import Digests, read_digests
from siteops_core.wordpress.transfer.layout import Layout
from siteops_core.wordpress.transfer.loading import Tables
from siteops_core.wordpress.transfer.pushing import StagedFiles, compare_files


@dataclass(frozen=True)
class Former:
    """What is known of the site that a backup was taken of."""

    layout: Layout
    home: str


@dataclass(frozen=True)
class Replacement:
    files: Files | None
    tables: Tables | None
    source: Side | None = None
    """None for a zip or a backup."""
    former: Former | None = None
    keeps_address: bool = False
    """The target takes the address that comes with the database."""
    copy_id: str = field(default_factory=lambda: secrets.token_hex(8))


def take_undo_point(change: Change) -> None:
    if change.take_undo_point().database is None:
        raise Failed("The target's database could not be saved first, so nothing was changed.", code="no_undo_point")


def require_same_kind(is_network: bool, target: Side) -> None:
    if is_network != target.layout.multisite:
        kinds = "a network cannot replace a single site" if is_network else "a single site cannot replace a network"
        raise Failed(
            f"Nothing was changed: {kinds}, because the target keeps its wp-config.php.", code="invalid_target"
        )


def replace_site(
    work: Work, change: Change, target: Side, new: Replacement, scratch: Path, *, force: bool, dry_run: bool = False
) -> None:
    if not (target.home or new.keeps_address):
        raise Failed(
            f"{target.environment.label} has no address. Install WordPress there, or set WP_HOME in its wp-config.php.",
            code="invalid_target",
        )
    connection, is_live = target.connection, target.environment.is_production
    baselines = Baselines(work, target.environment, new.source)
    known = baselines.read() if is_live else None
    database = change.stage_database(new.tables, target.layout.table_prefix) if new.tables else None
    home, moves, left = adapt(work, target, new, database.tables if database else {})
    files, losses, guard = list(_compare_files(work, change, target, new, scratch)), Losses(), None
    for each in files:
        losses.uploads += spare_newer_files(change, each, target, known, force=force)
    arriving = read_digests(connection, database.tables) if database and is_live else Digests()
    if database and is_live:
        try:
            live = read_digests(connection)
        except SiteError as error:
            if dry_run or not force:
                raise
            change.note(f"The newer rows that are overwritten could not be counted. {error}")
        else:
            guard = None if force else live.fingerprints(target.layout.table_prefix)
            lost_rows(losses, live, arriving, known, database)
    change.report.lost, change.report.dry_run = losses.counts, dry_run
    if dry_run:
        change.describe(files, database)
        if database and database.lacking:
            change.note(f"Would remove the tables that the source lacks: {', '.join(database.lacking)}.")
        change.report.old_address.add(left)
        return _tell_plan(work, change.report, losses)
    if losses.counts and not force:
        raise losses.refusal(target, has_baseline=known is not None)
    page = FrontPage(work, target.home)
    change.upload(files)
    take_undo_point(change)
    with suppress(SiteError):  # A target that is broken or empty gets it afterwards.
        safeguard(work, target)
    sequel = Sequel.of(finish_copy, list(moves) if files else [])
    change.cut_over(files, database, core=target.layout.core, guard=guard, sequel=sequel)
    change.report.old_address.add(left)
    if losses.counts:
        work.say(f"Overwrote newer data, which the undo point holds: {losses}.")
    if is_live:
        hashes = (file_hashes(target.layout, each.folder, each.source.files) for each in files)
        baselines.write(Baseline(arriving.tables, {path: sha for each in hashes for path, sha in each.items()}), known)
    if database and f"{database.prefix}options" in database.tables:
        verify(change.steady, home)
    if home == target.home:
        verify_front_page(page)
    return None


@operation("finish-copy", repeatable=True)
def finish_copy(work: Work, moves: list[tuple[str, str]]) -> ChangeReport:
    safeguard(work, look_at(work, work.environment))
    report = ChangeReport()
    report.old_address.add(rewrite_files(work, moves, is_copy=True))
    return report


def own_options(target: Side, source: Side | None, copy_id: str) -> dict[str, str]:
    """The target's choice about search engines stays its own."""
    indexing = {} if target.survey.blog_public is None else {"blog_public": target.survey.blog_public}
    origin = Origin(environment_id=source.environment.environment_id, copy_id=copy_id) if source else None
    return {**indexing, ORIGIN_OPTION: origin.model_dump_json() if origin else ""}


def _compare_files(work: Work, change: Change, target: Side, new: Replacement, scratch: Path) -> Iterator[StagedFiles]:
    if new.files is None:
        return
    if new.files.core is None or new.files.core != core_of(target.layout):
        change.note("The target keeps its own WordPress core, as the source has none in the same place.")
    unsaved = never_saved(work, target.layout.home, target.layout)
    for each in deliveries(new.files, target, scratch):
        files = compare_files(target.connection, each.tree, each.folder, each.selection)
        change.leave(files, files.irreplaceable(each.inside(unsaved)), "no backup holds them")
        yield files


def _tell_plan(work: Work, report: ChangeReport, losses: Losses) -> None:
    work.say(f"Would replace {len(report.tables):,} tables: {', '.join(report.tables) or 'none'}.")
    for verb, paths in (("write", report.written), ("remove", report.removed)):
        work.say(f"Would {verb} {paths.count:,} paths: {', '.join(paths.first[:50]) or 'none'}.")
    work.say(f"Would lose {losses}." if losses.counts else "No newer data would be lost.")
    work.say("This was a dry run. Nothing was changed.")


def adapt(work: Work, target: Side, new: Replacement, tables: Mapping[str, str]) -> tuple[str, Moves, list[str]]:
    """Make the waiting tables the target's own. Returns its address then, the moves, and where an old one remains."""
    arrived = new.source.survey if new.source else survey_of(target.connection, tables)
    if new.former:  # The tables that say these things may not be among those that are restored.
        home = arrived.stored_home or new.former.home or target.home
        known = {"stored_home": home, "stored_siteurl": arrived.stored_siteurl or home}
        arrived = arrived.model_copy(update={**known, "is_network": new.former.layout.multisite})
    require_same_kind(arrived.is_network, target)
    options = own_options(target, new.source, new.copy_id)
    if not (new.source.home if new.source else arrived.stored_home):
        raise Failed("The source's database holds no valid address, so nothing was changed.", code="invalid_source")
    if new.keeps_address:
        _refuse_fixed_address(target, arrived.stored_home)
        return arrived.stored_home, [], rewrite(work, target.connection, tables, options=options)
    options |= {"home": target.home, "siteurl": _siteurl(target)}
    addresses, folders = _addresses(arrived, new.source, target), _folders(new.source or new.former, target)
    if new.former and new.former.home:
        addresses = [*addresses, (new.former.home, target.home)]
    if not tables:
        return target.home, addresses, []
    left = rewrite(work, target.connection, tables, addresses=addresses, folders=folders, options=options)
    return target.home, addresses, left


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


def _folders(source: Side | Former | None, target: Side) -> Moves:
    """A path as short as /www could be part of anything."""
    pairs = [(getattr(source.layout, name), getattr(target.layout, name)) for name in ("root", "content") if source]
    return [(old, new) for old, new in pairs if old != new and old.count("/") > 1]


def _siteurl(side: Side) -> str:
    core = core_of(side.layout)
    return side.survey.siteurl or (side.home if core in (None, ".") else f"{side.home}/{core}")


def _content_url(side: Side) -> str:
    return side.survey.fixed_content_url or f"{_siteurl(side)}/wp-content"
