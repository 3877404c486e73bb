"""Restore drills: a backup is restored on the worker, and compared with what was recorded when it was taken."""

import math
import time
from datetime import timedelta

from sqlalchemy import delete, exists, func, select

from siteops_core.backups.contents import DATABASE_FILE, Damaged
from siteops_core.backups.extracting import extract_all, extract_sample
from siteops_core.backups.models import Backup, Drill, DrillStatus
from siteops_core.backups.places import BACKUP, scratch_folder
from siteops_core.backups.repositories import advice_on_damage, last_good_backup
from siteops_core.backups.settings import BackupsSettings
from siteops_core.backups.trial_database import CannotTry, try_loading
from siteops_core.base.clock import as_text
from siteops_core.base.context import Context
from siteops_core.base.history import history_begins
from siteops_core.base.mail import Mail
from siteops_core.base.scratch import NoRoom
from siteops_core.base.text import storable
from siteops_core.jobs.operations import operation
from siteops_core.jobs.scheduling.schedules import Periods, scheduled
from siteops_core.jobs.work import Failed, Work
from siteops_core.organization.users.operator import alert_operator
from siteops_core.sdk import Cancelled, SiteError
from siteops_core.sites.models import Environment

NO_BACKUP = "This environment has no backup to try yet."


@operation("restore-drill", locks=[BACKUP], repeatable=True)
def drill_latest(work: Work, _: None) -> None:
    with work.reading() as ctx:
        backup = last_good_backup(ctx, work.environment.environment_id)
    if backup is None:
        raise Failed(NO_BACKUP, code="not_found")
    turns = math.ceil(backup.file_bytes / (work.installation.configured(BackupsSettings).drill_sample_gb * 1e9))
    drill(work, work.environment, backup, turns)


@scheduled("restore-drill", drill_latest, None, changes_sites=False, over_ssh=False)
def drill_periods(ctx: Context) -> Periods:
    """Restore each environment's latest backup into a scratch copy, and check it."""
    has_backup = exists().where(Backup.environment_id == Environment.environment_id, Backup.is_complete)
    return {timedelta(days=ctx.installation.configured(BackupsSettings).drill_days): has_backup}


def drill(work: Work, environment: Environment, backup: Backup, turns: int = 1) -> None:
    """Keep the result. A failure also alerts the operator, and is raised. It takes `turns` drills to read all files."""
    began = time.monotonic()
    try:
        status, detail = _try_restoring(work, backup, turns)
    except (Cancelled, NoRoom):  # Neither says anything about the backup.
        raise
    except SiteError as error:
        status, detail = DrillStatus.FAILED, storable(str(error))
    with work.writing() as ctx:
        result = Drill(site_id=backup.site_id, environment_id=backup.environment_id, backup_id=backup.backup_id)
        result.status, result.detail, result.seconds = status, detail, round(time.monotonic() - began, 1)
        result.is_sample = turns > 1
        ctx.db.add(result)
        if status is not DrillStatus.FAILED:
            forget_old_samples(ctx, backup.environment_id, turns)
        if status is DrillStatus.FAILED:
            facts = {"Backup": backup.short_id, "Taken": f"{as_text(backup.created_at)} UTC"}
            warning = "Until a drill passes, do not count on this environment's backups."
            advice = f"{warning} {advice_on_damage(backup.environment_id)}"
            alert_operator(ctx, Mail(f"Restore drill failed: {environment.label}", [detail, advice], facts=facts))
    if status is DrillStatus.FAILED:
        raise Failed(f"Backup {backup.short_id} could not be restored. {detail}", code="drill_failed")
    work.say(f"Backup {backup.short_id}: {detail}")


def forget_old_samples(ctx: Context, environment_id: int, turns: int) -> None:
    """Their number says which part is next, so they go a whole round at a time."""
    own = select(Drill.drill_id).filter_by(environment_id=environment_id, is_sample=True).order_by(Drill.drill_id)
    is_old = (Drill.status != DrillStatus.FAILED) & (Drill.created_at < history_begins(ctx.installation))
    old = ctx.db.scalars(own.where(is_old)).all()
    ctx.db.execute(delete(Drill).where(Drill.drill_id.in_(old[: len(old) - len(old) % max(turns, 1)])))


def _turn(work: Work, backup: Backup, turns: int) -> int:
    """A part that failed is read again, or the next drill would hide the damage."""
    with work.reading() as ctx:
        own = select(func.count()).where(Drill.environment_id == backup.environment_id, Drill.is_sample)
        return (ctx.db.scalar(own.where(Drill.status != DrillStatus.FAILED)) or 0) % turns


def _try_restoring(work: Work, backup: Backup, turns: int) -> tuple[DrillStatus, str]:
    with scratch_folder(work) as folder:
        if turns > 1:
            contents, count = extract_sample(work, backup, folder, turn := _turn(work, backup, turns), turns)
            files = (
                f"A sample, part {turn + 1} of {turns}: {count:,} of {backup.file_count:,} files match their hashes."
            )
        else:
            contents = extract_all(work, backup, folder)
            files = f"{backup.file_count:,} files match their hashes."
        if contents.database is None:
            return DrillStatus.PASSED, f"{files} The site has no database."
        try:
            trial = try_loading(work, folder / DATABASE_FILE, folder, contents.database.server)
        except CannotTry as reason:
            unchecked = f"Loading it and its row counts were not checked, because {reason}."
            return DrillStatus.PARTIAL, f"{files} So does the dump. {unchecked}"
    expected = contents.database.rows
    for table, rows in expected.items():
        if trial.rows.get(table) != rows:
            raise Damaged(f"{table} had {rows:,} rows, and the dump gives {trial.rows.get(table, 'no such table')}")
    loaded = f"{files} {len(expected):,} tables load, with all {sum(expected.values()):,} rows."
    return (DrillStatus.PARTIAL, f"{loaded} But {trial.doubt}.") if trial.doubt else (DrillStatus.PASSED, loaded)
