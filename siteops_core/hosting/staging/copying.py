"""Copying one environment onto another: by their host if it can, and otherwise over SSH."""

from collections.abc import Mapping

from pydantic import BaseModel
from sqlalchemy import select

from siteops_core.backups.places import scratch_folder
from siteops_core.backups.undoing import REPLACING
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest
from siteops_core.hosting.pushing import can_push, start_deploy_to_staging
from siteops_core.hosting.staging.at_host import COPYING, copy_at_host, follow
from siteops_core.hosting.staging.files import pulled_files, stays_behind
from siteops_core.hosting.staging.newer_data import refuse_to_lose_data, shared_past
from siteops_core.hosting.staging.recording import announce
from siteops_core.hosting.staging.replacing import Replacement, replace_site, require_same_kind
from siteops_core.hosting.staging.surveys import look_at
from siteops_core.jobs.locks import environment_lock
from siteops_core.jobs.models import Job, Task
from siteops_core.jobs.operations import CHANGING, operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Failed, Work
from siteops_core.sites.access import reach_site, reachable_environments
from siteops_core.sites.ingest.client import report
from siteops_core.sites.models import Environment
from siteops_core.wordpress.transfer.dumping import dump_database
from siteops_core.wordpress.transfer.pulling import pull_site
from siteops_core.wordpress.transfer.statements import read_dump


class Copies(BaseModel):
    sources: dict[int, int]
    """The id of each target's source."""
    force: bool
    email: str = ""


def start_copies(ctx: Context, sources: Mapping[Environment, Environment], *, force: bool, email: str = "") -> Job:
    """`sources` is by target. The caller is known to reach them all."""
    if any(target is source for target, source in sources.items()):
        raise BadRequest("An environment cannot be copied onto itself.", code="invalid_target")
    by_id = {target.environment_id: source for target, source in sources.items()}
    copies = Copies(sources={key: each.environment_id for key, each in by_id.items()}, force=force, email=email)
    job = start_job(ctx, copy_environment, copies, list(sources))
    # `also_locking` would have every task wait for every source.
    for task in ctx.db.scalars(select(Task).where(Task.job_id == job.job_id)):
        task.locks = sorted({*task.locks, environment_lock(CHANGING, by_id[task.environment_id or 0])})
    return job


@operation(COPYING, locks=REPLACING)
def copy_environment(work: Work, copies: Copies) -> None:
    with work.reading() as ctx:
        ids = copies.sources[work.environment.environment_id], work.environment.environment_id
        both = reachable_environments(ctx.caller).where(Environment.environment_id.in_(ids))
        found = {each.environment_id: each for each in ctx.db.scalars(both)}
        if len(found) < len(ids):
            raise Failed("The source or the target is gone, or you no longer reach it.", code="invalid_source")
        source, target = found[ids[0]], found[ids[1]]
        is_for_host = can_push(ctx, source, target)
    if is_for_host:
        copy_at_host(work, source, target, force=copies.force)
    else:
        _copy_over_ssh(work, source, target, force=copies.force)
        announce(work, f"Deployed {source.label} to {target.label}", source_environment_id=source.environment_id)
    _mail_completion(work, source, target.site_id, copies.email, to_production=target.is_production)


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


def _copy_over_ssh(work: Work, origin: Environment, destination: Environment, *, force: bool) -> None:
    source, target = look_at(work, origin), look_at(work, destination)
    if source.survey.identity == target.survey.identity:
        raise Failed("Both environments use the same tables, so there is nothing to copy.", code="invalid_target")
    require_same_kind(source.layout.multisite, target)
    marks = shared_past(source, target)
    if destination.is_production and not force:
        refuse_to_lose_data(target, source.connection, None, marks)
    with scratch_folder(work, work.environment) as scratch:
        work.show_progress(step="Reading the source")
        dump = dump_database(source.connection, scratch / "database.sql", prefixed_only=True)
        if not dump.has_wordpress:
            raise Failed(f"WordPress is not installed in {origin.label}. Nothing was changed.", code="invalid_source")
        pulled = pull_site(source.connection, source.layout, scratch / "source", exclude=stays_behind(source))
        unreadable = {part: each.manifest.unreadable for part, each in pulled.items()}
        for path in [path for paths in unreadable.values() for path in paths][:50]:
            work.say(f"{path} could not be read, so it is not copied.")
        files = pulled_files(source.layout, scratch / "source", unreadable)
        new = Replacement(files, read_dump(scratch / "database.sql"), dump.table_prefix, dump.rows, source)
        replace_site(work, target, new, scratch, force=force, marks=marks)
