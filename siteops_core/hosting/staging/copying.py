"""Copying one environment onto another: over SSH, or by their host where that is safe."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from sqlalchemy import select

from siteops_core.backups.changing import Change
from siteops_core.backups.places import scratch_folder
from siteops_core.backups.schemas import ChangeReport
from siteops_core.backups.settling import REPLACING
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest
from siteops_core.hosting.pushing import can_push, start_deploy_to_staging
from siteops_core.hosting.staging.at_host import COPYING, copy_at_host, follow
from siteops_core.hosting.staging.baselines import Baseline, Baselines, file_hashes
from siteops_core.hosting.staging.files import Files, pulled_files, stays_behind
from siteops_core.hosting.staging.recording import announce
from siteops_core.hosting.staging.replacing import Replacement, own_options, replace_site, require_same_kind
from siteops_core.hosting.staging.rewriting import rewrite
from siteops_core.hosting.staging.schemas import Forceable, Scope, Selecting
from siteops_core.hosting.staging.surveys import Side, look_at
from siteops_core.jobs.locks import environment_lock
from siteops_core.jobs.models import Job, Task
from siteops_core.jobs.operations import CHANGING, operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Failed, Work
from siteops_core.sites.access import reach_site, reachable_environments
from siteops_core.sites.ingest.client import report
from siteops_core.sites.models import Environment
from siteops_core.wordpress.transfer.digests import read_digests
from siteops_core.wordpress.transfer.dumping import dump_database
from siteops_core.wordpress.transfer.loading import Tables
from siteops_core.wordpress.transfer.pulling import pull_site
from siteops_core.wordpress.transfer.statements import Kind, read_dump


class Copies(Selecting):
    sources: dict[int, int]
    """The id of each target's source."""
    email: str = ""


def start_copies(ctx: Context, sources: Mapping[Environment, Environment], asked: Forceable, email: str = "") -> Job:
    """`sources` is by target. The caller is known to reach them all."""
    if any(target is source for target, source in sources.items()):
        raise BadRequest("An environment cannot be copied onto itself.", code="invalid_target")
    by_id = {target.environment_id: source for target, source in sources.items()}
    ids = {key: each.environment_id for key, each in by_id.items()}
    copies = Copies(sources=ids, email=email, **asked.model_dump(include=set(Selecting.model_fields)))
    job = start_job(ctx, copy_environment, copies, list(sources))
    # `also_locking` would have every task wait for every source.
    for task in ctx.db.scalars(select(Task).where(Task.job_id == job.job_id)):
        task.locks = sorted({*task.locks, environment_lock(CHANGING, by_id[task.environment_id or 0])})
    return job


@operation(COPYING, locks=REPLACING, reports=True)
def copy_environment(work: Work, copies: Copies) -> ChangeReport:
    with work.reading() as ctx:
        ids = copies.sources[work.environment.environment_id], work.environment.environment_id
        both = reachable_environments(ctx.caller).where(Environment.environment_id.in_(ids))
        found = {each.environment_id: each for each in ctx.db.scalars(both)}
        if len(found) < len(ids):
            raise Failed("The source or the target is gone, or you no longer reach it.", code="invalid_source")
        source, target = found[ids[0]], found[ids[1]]
        is_for_host = can_push(ctx, source, target)
    with Change(work) as change:
        is_by_host = is_for_host and copies.is_plain and copy_at_host(work, change, source, target, force=copies.force)
        if not is_by_host:
            _copy_over_ssh(work, change, source, target, copies)
    if not (is_by_host or copies.dry_run):
        what = source.label if copies.is_plain else f"{copies.described} of {source.label}"
        announce(work, f"Deployed {what} to {target.label}", source_environment_id=source.environment_id)
    if not copies.dry_run:
        _mail_completion(work, source, target.site_id, copies.email, to_production=target.is_production)
    return change.report


@operation("create-staging")
def create_staging(work: Work, email: str) -> None:
    site_id = work.environment.site_id
    follow(work, lambda ctx: start_deploy_to_staging(ctx, reach_site(ctx, site_id)))
    _mail_completion(work, work.environment, site_id, email, to_production=False)


def _mail_completion(work: Work, source: Environment, site_id: int, email: str, *, to_production: bool) -> None:
    if email and source.site_id != site_id:
        report(work.installation, "copy", email=email, site_source_id=source.site_id, site_destination_id=site_id)
    elif email:
        command = "staging-to-production" if to_production else "production-to-staging"
        report(work.installation, command, site_id=site_id, email=email)


def _copy_over_ssh(work: Work, change: Change, origin: Environment, destination: Environment, asked: Selecting) -> None:
    source, target = look_at(work, origin), look_at(work, destination)
    if source.survey.identity == target.survey.identity:
        raise Failed("Both environments use the same tables, so there is nothing to copy.", code="invalid_target")
    require_same_kind(source.layout.multisite, target)
    with scratch_folder(work) as scratch:
        work.show_progress(step="Reading the source")
        taken, files, tables = Baseline(), None, None
        if asked.scope in (Scope.ALL, Scope.DATABASE):
            # Before the dump, so that a row which arrives in between is never taken for one that the copy has.
            taken.tables = read_digests(source.connection).tables if origin.is_production else {}
            tables = _read_tables(source, target, scratch / "database.sql", asked.tables)
        if asked.scope is not Scope.DATABASE:
            files = _read_files(change, source, scratch / "source", taken, with_uploads=asked.scope is not Scope.CODE)
        new = Replacement(files, tables, source)
        replace_site(work, change, target, new, scratch, force=asked.force, dry_run=asked.dry_run)
    if origin.is_production and not asked.dry_run:
        copied = {name.removeprefix(tables.prefix) for name in tables.rows} if tables else set()
        taken.tables = {name: rows for name, rows in taken.tables.items() if name in copied}
        baselines = Baselines(work, origin, target)
        baselines.write(taken, None if asked.is_plain else baselines.read(), new.copy_id)
        if "options" not in copied:
            # A restore of the target then brings back the earlier id, whose baseline lacks what it then lacks.
            rewrite(work, change.steady, options=own_options(target, source, new.copy_id))


def _read_tables(source: Side, target: Side, file: Path, names: Sequence[str]) -> Tables:
    dump = dump_database(source.connection, file, prefixed_only=True)
    prefix, label = dump.table_prefix, source.environment.label
    if not dump.has_wordpress:
        raise Failed(f"WordPress is not installed in {label}. Nothing was changed.", code="invalid_source")
    if not names:
        return Tables(read_dump(file), prefix, dump.rows, dump.charset, dump.left_out)
    rows = {}
    for name in names:
        spellings = (name, prefix + name, prefix + name.removeprefix(target.layout.table_prefix))
        if (found := next((each for each in spellings if each in dump.rows), None)) is None:
            raise Failed(
                f"{label} has no table {name} with its prefix {prefix}. Nothing was changed.", code="not_found"
            )
        rows[found] = dump.rows[found]
    kinds = (Kind.TABLE, Kind.ROWS, Kind.CONSTRAINT)
    chosen = (each for each in read_dump(file) if each.kind in kinds and each.name in rows)
    return Tables(chosen, prefix, rows, dump.charset, dump.left_out, is_whole=False)


def _read_files(change: Change, source: Side, mirrors: Path, taken: Baseline, *, with_uploads: bool) -> Files:
    layout = source.layout
    exclude = (*stays_behind(source), *(() if with_uploads else (layout.uploads,)))
    pulled = pull_site(source.connection, layout, mirrors, exclude=exclude)
    unreadable = {part: each.manifest.unreadable for part, each in pulled.items()}
    for path in [path for paths in unreadable.values() for path in paths][:50]:
        change.note(f"{path} could not be read, so it is not copied.")
    for part, each in pulled.items():
        taken.files |= file_hashes(layout, layout.parts[part].folder, each.manifest.files)
    files = pulled_files(layout, mirrors, unreadable)
    if not with_uploads:
        shutil.rmtree(files.folders.pop("uploads"), ignore_errors=True)
    return files
