from pydantic import Field

from siteops_core.backups.locations import chosen_location, without_login
from siteops_core.backups.recovery.key import exported_at, note_export, recovery_key
from siteops_core.backups.recovery.older_repositories import without_the_key
from siteops_core.backups.recovery.own_database import back_up_now, standing_of
from siteops_core.base.caller import Right
from siteops_core.base.checks import Lacking, Unwell, check
from siteops_core.base.context import Context
from siteops_core.base.file_store import FileStoreSettings
from siteops_core.base.installation import Installation
from siteops_core.base.schemas import Reply, TimeText
from siteops_core.base.web.endpoints import Trait, endpoint
from siteops_core.jobs.results import answer
from siteops_core.jobs.schemas import JobState, Queued, Waitable
from siteops_core.jobs.starting import start_job


class Readiness(Reply):
    location: str
    """Where backups go. Empty while `SITEOPS_BACKUP_LOCATION` is not set."""
    file_store: str
    """Empty while quicksaves and stored files lie in the data folder."""
    key_exported_at: TimeText | None
    backed_up_at: TimeText | None
    """When SiteOps's own database last was."""
    error: str
    """Why the last attempt at that failed."""
    repositories_without_key: int
    lacking: list[str] = Field(default_factory=list)
    """What stands in the way of a recovery, in sentences. Empty when nothing does."""


class RecoveryKey(Reply):
    key: str


def readiness(ctx: Context) -> Readiness:
    last = standing_of(ctx)
    found = Readiness(
        location=without_login(
            chosen_location(ctx.installation) or last.location
        ),  # Only workers may have the setting.
        file_store=ctx.installation.configured(FileStoreSettings).file_store,
        key_exported_at=exported_at(ctx),
        backed_up_at=last.at,
        error=last.error,
        repositories_without_key=len(without_the_key(ctx)),
    )
    if not found.location:
        found.lacking.append("No backup location is set, so all backups would be lost with this machine.")
    elif not last.at:
        found.lacking.append("SiteOps's own database has not been backed up yet.")
    elif last.delay:
        found.lacking.append(last.delay)
    if not found.key_exported_at:
        found.lacking.append("The recovery key has not been exported, and no backup opens without it.")
    return found


@endpoint("GET", "/recovery", needs=Right.ADMIN)
def show_readiness(ctx: Context) -> Readiness:
    """Whether this installation could be rebuilt if its machine were lost."""
    return readiness(ctx)


@endpoint("POST", "/recovery/key", needs=Right.ADMIN, traits=Trait.GRANTS)
def export_key(ctx: Context) -> RecoveryKey:
    """Export the key that opens every backup, those of sites that are added later too."""
    note_export(ctx)
    return RecoveryKey(key=recovery_key(ctx))


@endpoint("POST", "/recovery/backup", needs=Right.ADMIN, calls_out=True)
def back_up_siteops(ctx: Context, body: Waitable) -> JobState | Queued:
    """Back SiteOps's own database up to the backup location now."""
    return answer(ctx, start_job(ctx, back_up_now, None, [None]), in_background=body.in_background)


@check("recovery")
def check_recovery(installation: Installation) -> str:
    with installation.reading() as ctx:
        found = readiness(ctx)
    if found.error:
        raise Unwell(f"the last backup of SiteOps's own database failed. {found.error}")
    if found.lacking:
        advice = [] if found.key_exported_at else ["`siteops backups recovery-key` exports the key."]
        raise Lacking(" ".join([*found.lacking, *advice]))
    return "the key is exported, and SiteOps's own database is backed up."
