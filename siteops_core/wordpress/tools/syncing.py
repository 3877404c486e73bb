"""Keeping the inventory and the storage figure fresh: on request, and daily."""

import re
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import select, true

from siteops_core.base.context import Context
from siteops_core.jobs.commands.named import site_command
from siteops_core.jobs.models import Job, Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.scheduling.schedules import DAY, Periods, scheduled
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Failed, Work
from siteops_core.sdk import Cancelled, SiteError
from siteops_core.sites.models import Environment
from siteops_core.wordpress.inventory.operations import sync_environment
from siteops_core.wordpress.php import Boot, run_php


@site_command("sync-data")
@site_command("update")
def start_refresh(ctx: Context, targets: Sequence[Environment]) -> Job:
    """Read what the site runs, and measure its storage."""
    return start_job(ctx, refresh, None, targets)


@operation("sync-with-usage", lane=Lane.COMMAND, locks=sync_environment.locks, repeatable=True)
def refresh(work: Work, _: None) -> None:
    sync_environment(work, None)
    try:
        _report_storage(work, timeout=60)
    except Cancelled:
        raise
    except SiteError as error:
        work.say(f"The storage figure was not refreshed: {error}")


@operation("measure-usage", locks=["measuring"], repeatable=True)
def measure_usage(work: Work, _: None) -> None:
    work.say(f"{_report_storage(work, timeout=3600):,} bytes of files and database.")


@scheduled("sync", sync_environment, None, changes_sites=False)
def environments_to_sync(ctx: Context) -> Periods:
    """Read each environment's plugins, themes, users and checksums, daily."""
    return {DAY: true()}


@scheduled("usage", measure_usage, None, changes_sites=False)
def environments_to_measure(ctx: Context) -> Periods:
    """Measure each environment's storage, daily."""
    return {DAY: true()}


def _report_storage(work: Work, *, timeout: float) -> int:
    files = run_php(
        work.connection, Path(__file__).with_name("remote") / "measure.php", boot=Boot.NONE, timeout=timeout
    )
    if not isinstance(files, int) or not 0 <= files < 10**15:
        raise Failed("The site gave no size for the home folder.")
    with work.reading() as ctx:
        details = ctx.db.scalar(select(Environment.details).filter_by(environment_id=work.environment.environment_id))
    database = re.fullmatch(r"[0-9]{1,15}", str((details or {}).get("db_size")))
    storage = files + (int(database[0]) if database else 0)
    work.report("usage-update", {"storage": storage})
    return storage
