"""Restoring a backup onto another environment than its own, whose server is not needed.

Onto a WordPress, it goes as a copy does. Into an empty folder, or with chosen paths, it goes as a restore does.
"""

import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from siteops_core.backups.changing import Change
from siteops_core.backups.contents import Contents
from siteops_core.backups.extracting import load_backup
from siteops_core.backups.places import scratch_folder
from siteops_core.backups.restoring import (
    Restoration,
    other_sites,
    saved_tables,
    start_restore_elsewhere,
    tell_of_restore,
    unpack,
)
from siteops_core.backups.schemas import ChangeReport, RestoreOrder, Scope
from siteops_core.backups.settling import REPLACING, Sequel
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid
from siteops_core.hosting.staging.files import pulled_files
from siteops_core.hosting.staging.replacing import Former, Replacement, adapt, finish_copy, replace_site
from siteops_core.hosting.staging.surveys import look_at
from siteops_core.jobs.models import Job, Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Failed, Work
from siteops_core.sites.access import reachable_environments
from siteops_core.sites.models import Environment
from siteops_core.wordpress.php import WordPressNotFound
from siteops_core.wordpress.transfer.loading import StagedDatabase, Tables
from siteops_core.wordpress.transfer.statements import Kind, Statement
from siteops_core.wordpress.transfer.trees import local_path


class OrderFromElsewhere(RestoreOrder):
    source_id: int


@start_restore_elsewhere.answer
def start(ctx: Context, source: Environment, target: Environment, order: RestoreOrder) -> Job:
    if order.database and not (order.home_url or target.home_url or target.is_production):
        raise Invalid("home_url", "is needed, or this copy would send its visitors to the live site")
    from_source = OrderFromElsewhere(source_id=source.environment_id, **dict(order))
    return start_job(ctx, restore_elsewhere, from_source, [target], also_locking=[source])


@operation("restore-elsewhere", lane=Lane.COMMAND, locks=REPLACING, reports=True)
def restore_elsewhere(work: Work, order: OrderFromElsewhere) -> ChangeReport:
    with work.reading() as ctx:
        source = ctx.db.scalar(reachable_environments(ctx.caller).where(Environment.environment_id == order.source_id))
        if source is None:
            raise Failed("The backup's own environment is gone, or you no longer reach it.", code="invalid_source")
        label = source.label
    backup = load_backup(work, source, order.backup_id)
    with scratch_folder(work) as folder, scratch_folder(work) as spare:
        saved = unpack(work, backup, folder, order)
        former = Former(saved.layout, source.home_url.rstrip("/")) if saved.layout else None
        if former and not (order.database or order.paths):
            report = _replace_wordpress(work, saved, former, folder, spare, order)
        else:
            address = order.home_url or work.environment.home_url.rstrip("/")
            adapting = partial(_adapt_new_site, work, former, address)
            report = Restoration(work, saved, folder, order, is_foreign=True, address=address, adapt=adapting).run()
    tell_of_restore(work, backup, order, source=label)
    return report


def _replace_wordpress(
    work: Work, saved: Contents, former: Former, folder: Path, spare: Path, order: RestoreOrder
) -> ChangeReport:
    with Change(work) as change:
        try:
            target = look_at(work, work.environment)
        except WordPressNotFound:
            raise Failed(
                f"{work.environment.label} has no WordPress. To restore into an empty folder, give the host, name and"
                " login of a database.",
                code="needs_database",
            ) from None
        files = tables = None
        if order.with_files:
            kept = {name: [*part.manifest.unreadable, *part.manifest.excluded] for name, part in saved.parts.items()}
            for name in saved.parts:
                for site in other_sites(saved, name, saved):
                    shutil.rmtree(local_path(folder / name, site), ignore_errors=True)
                    change.note(f"{site} is another WordPress, so it stays behind.")
            files = pulled_files(former.layout, folder, kept)
        if order.scope is not Scope.FILES:
            if not (saved.database and saved.database.has_wordpress):
                raise Failed("This backup holds no WordPress database. Restore only its files.", code="invalid_source")
            tables = saved_tables(saved, folder, order.tables, target.layout.table_prefix)
            tables = _own_tables(change, tables)
        # To replace newer data is what a restore is for. The undo point has it.
        replace_site(work, change, target, Replacement(files, tables, former=former), spare, force=True)
    return change.report


def _own_tables(change: Change, tables: Tables) -> Tables:
    """As in a copy, what lacks the prefix may be another program's, and the target may share its database."""
    if not tables.is_whole:
        return tables
    others = {name for name in tables.rows if not name.startswith(tables.prefix)}
    if others:
        change.note(f"Tables without the prefix {tables.prefix} are left out: {', '.join(sorted(others)[:50])}.")
    left_out = sorted(others)

    def statements() -> Iterator[Statement]:
        for each in tables.statements:
            if each.kind in (Kind.FUNCTION, Kind.PROCEDURE, Kind.EVENT):
                left_out.append(each.name)
            elif each.kind is Kind.TRIGGER:
                on = re.search(rb"(?is)\bON\s+`?([^`\s]+)", each.sql)
                yield from [] if on and on[1].decode(errors="replace") in others else [each]
            elif each.name.startswith(tables.prefix):
                yield each

    rows = {name: count for name, count in tables.rows.items() if name not in others}
    return replace(tables, statements=statements(), rows=rows, left_out=left_out, is_exact=False)


def _adapt_new_site(
    work: Work, former: Former | None, address: str, change: Change, database: StagedDatabase
) -> Sequel:
    target = look_at(work, work.environment)
    target = replace(
        target, survey=target.survey.model_copy(update={"fixed_home": target.survey.fixed_home or address})
    )
    home, moves, left = adapt(
        work, target, Replacement(None, None, former=former, keeps_address=not target.home), database.tables
    )
    change.report.old_address.add(left)
    if not target.home:
        change.note(f"The site keeps its address, {home}.")
    return Sequel.of(finish_copy, list(moves))
