"""Chosen files of a backup as a zip, with its link sent by mail."""

from collections.abc import Sequence

from sqlalchemy import select

from siteops_core.backups.extracting import extract_paths, load_backup
from siteops_core.backups.links import TEMPORARY_LINK_LIFE, link_to, temporary_key
from siteops_core.backups.models import Backup
from siteops_core.backups.places import BACKUP, scratch_folder
from siteops_core.backups.repositories import backup_named
from siteops_core.backups.schemas import Download, DownloadInputs
from siteops_core.backups.zipping import write_zip
from siteops_core.base.clock import as_text
from siteops_core.base.context import Context
from siteops_core.jobs.commands.named import site_command
from siteops_core.jobs.models import Job, Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Work
from siteops_core.organization.users.identity import current_user
from siteops_core.sites.models import Environment


@site_command("backup_download", never_waits=True)
def start_download(ctx: Context, targets: Sequence[Environment], inputs: DownloadInputs) -> Job:
    """Make a zip of chosen files of a backup, and mail a link. `value` names the backup, files and folders."""
    wanted = inputs.value.backup_id
    holders = select(Backup.environment_id).where(Backup.backup_id.startswith(wanted, autoescape=True))
    held_by = set(ctx.db.scalars(holders.where(Backup.environment_id.in_(each.environment_id for each in targets))))
    target = next((each for each in targets if each.environment_id in held_by), targets[0])
    backup_named(ctx, target.environment_id, wanted)
    return start_job(ctx, download_files, inputs.value, [target])


@operation("backup-download", lane=Lane.COMMAND, locks=[BACKUP], repeatable=True)
def download_files(work: Work, download: Download) -> None:
    environment, paths = work.environment, [*download.files, *download.directories]
    backup = load_backup(work, environment, download.backup_id)
    key = temporary_key(f"{environment.site.site}-{backup.short_id}.zip")
    with scratch_folder(work) as folder:
        contents = extract_paths(work, backup, folder, paths)
        count = write_zip(work, key, contents, folder, contents.chosen(paths))
    with work.reading() as ctx:
        link, email = link_to(ctx, key, TEMPORARY_LINK_LIFE), current_user(ctx).email
    work.say(f"{count:,} files are ready for 24 hours at {link}")
    taken = f"{as_text(backup.created_at)} UTC"
    notice = {"email": email, "environment": environment.environment, "file_count": count, "timestamp": taken}
    work.report("backup-download-notify", {**notice, "download_url": link})
