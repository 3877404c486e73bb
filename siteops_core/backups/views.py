from pyramid.response import Response
from sqlalchemy import select

from siteops_core.backups.browsing import Preview, list_backup, preview_file, tree_key
from siteops_core.backups.drills import NO_BACKUP, drill_latest
from siteops_core.backups.exclusions import exclusions_of
from siteops_core.backups.links import TEMPORARY_LINK_LIFE, link_to
from siteops_core.backups.models import Backup, Drill
from siteops_core.backups.repositories import backup_named, kept_backups, last_good_backup
from siteops_core.backups.restoring import restore, start_restore_elsewhere
from siteops_core.backups.schemas import (
    BackupExclusions,
    BackupRecord,
    Choice,
    DrillRecord,
    ExclusionsChange,
    FileChoice,
    RestoreOrder,
    RestoreRequest,
    SettingsChange,
    StoredSettings,
)
from siteops_core.base.caller import Right
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, Invalid, NotFound
from siteops_core.base.file_store import FileStore
from siteops_core.base.paging import on_page
from siteops_core.base.schemas import Link
from siteops_core.base.web.endpoints import Lookup, endpoint, finder
from siteops_core.base.web.replies import download, json_reply
from siteops_core.jobs.results import answer, result_of
from siteops_core.jobs.schemas import JobState, Queued, Waitable
from siteops_core.jobs.starting import start_job
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sites.access import reachable_environments
from siteops_core.sites.details import change_backup_settings
from siteops_core.sites.models import Environment, Site
from siteops_core.sites.versions import editable_site
from siteops_core.wordpress.transfer.trees import parent_of

ONE_BACKUP = "/sites/{site_id}/{environment}/backups/{backup_id}"
BACKUP_ID = {"backup_id": "[0-9A-Za-z-]+"}


@finder("backup_id")
def find_backup(ctx: Context, lookup: Lookup) -> Backup:
    environment = lookup.parent(Environment)
    return backup_named(ctx, environment.environment_id if environment else 0, lookup.value)


@endpoint("POST", "/sites/{site_id}/backup", needs=Right.OWN_SITES, versioned=editable_site, refusal="token_invalid")
def set_backup_settings(ctx: Context, site: Site, body: SettingsChange) -> StoredSettings:
    """Choose whether and how often the site is backed up. A setting that is left out stays as it is."""
    return StoredSettings.model_validate(change_backup_settings(ctx, site, body.settings))


@endpoint("GET", "/sites/{site_id}/backup-exclusions", needs=Right.SITES)
def show_exclusions(ctx: Context, site: Site) -> BackupExclusions:
    """What the site's backups leave out."""
    return BackupExclusions.model_validate(exclusions_of(ctx, site.site_id))


@endpoint("POST", "/sites/{site_id}/backup-exclusions", needs=Right.OWN_SITES)
def set_exclusions(ctx: Context, site: Site, body: ExclusionsChange) -> BackupExclusions:
    """Choose what the backups of all of the site's environments leave out. A field that is not sent stays as it is."""
    exclusions = exclusions_of(ctx, ctx.locked(site).site_id)
    if "paths" in body.model_fields_set:
        exclusions.paths = list(dict.fromkeys(body.paths))
    if "skips_known_folders" in body.model_fields_set:
        exclusions.skips_known_folders = body.skips_known_folders
    ctx.db.add(exclusions)
    record(ctx, site.subject, Action.UPDATED, f"Changed what the backups of {site.name} leave out", new=body.sent())
    return BackupExclusions.model_validate(exclusions)


@endpoint("GET", "/site/{site_id}/{environment}/backups", needs=Right.SITES, refusal="token_invalid")
def list_backups(ctx: Context, environment: Environment) -> list[BackupRecord]:
    """List the environment's backups, newest first."""
    return [BackupRecord.of(each) for each in ctx.db.scalars(on_page(ctx, kept_backups(environment.environment_id)))]


@endpoint(
    "GET",
    ONE_BACKUP,
    patterns=BACKUP_ID,
    needs=Right.SITES,
    refusal="token_invalid",
    calls_out=True,
    media_type="*/*",
    described_as=Link,
)
def browse_backup(ctx: Context, environment: Environment, backup: Backup, query: FileChoice) -> Response:
    """Get `{url}` of the backup's tree of files, or with `file`, that file's bytes."""
    store, backup_id = ctx.installation.part(FileStore), backup.backup_id
    if query.file:
        preview = Preview(backup_id=backup_id, path=query.file)
        key = result_of(ctx, preview_file, preview, environment, statuses={"not_found": 404, "too_large": 400})
        with store.open(key) as file:
            response = download([file.read()], "application/octet-stream")
        store.delete(parent_of(key))
        said = f"Viewed {query.file} in backup {backup_id[:8]} of {environment.label}"
        record(ctx, environment.site.subject, Action.VIEWED, said, path=query.file, backup_id=backup_id)
        return response
    key = tree_key(backup_id)
    # An older one could be deleted before the new link has expired.
    if (tree := store.find(key)) is None or tree.modified_at < now() - TEMPORARY_LINK_LIFE:
        result_of(ctx, list_backup, backup_id, environment)
    return json_reply(Link(url=link_to(ctx, key, TEMPORARY_LINK_LIFE)).model_dump_json().encode())


@endpoint(
    "POST", f"{ONE_BACKUP}/restore", patterns=BACKUP_ID, needs=Right.SITES, refusal="token_invalid", calls_out=True
)
def restore_from_backup(
    ctx: Context, environment: Environment, backup: Backup, body: RestoreRequest
) -> JobState | Queued:
    """Restore everything, the database, the files, or chosen paths or tables, after backing up what is there."""
    order = RestoreOrder(backup_id=backup.backup_id, **{name: getattr(body, name) for name in Choice.model_fields})
    if body.target_environment_id not in (None, environment.environment_id):
        reached = reachable_environments(ctx.caller).where(Environment.environment_id == body.target_environment_id)
        if (target := ctx.db.scalar(reached)) is None:
            refusal = "There is no such target environment, or you have no access to it."
            raise Forbidden(refusal, code="invalid_target", status=400 if ctx.caller.is_admin else 403)
        job = start_restore_elsewhere(ctx, environment, target, order)
    elif order.home_url:
        raise Invalid("home_url", "is for another environment. To change this one's address, launch it afterwards")
    else:
        job = start_job(ctx, restore, order, [environment])
    return answer(ctx, job, in_background=body.in_background)


@endpoint("POST", "/sites/{site_id}/{environment}/restore-drill", needs=Right.SITES, calls_out=True)
def start_restore_drill(ctx: Context, environment: Environment, body: Waitable) -> JobState | Queued:
    """Test the latest backup by restoring it on the worker. The site is not touched."""
    if last_good_backup(ctx, environment.environment_id) is None:
        raise NotFound(NO_BACKUP)
    return answer(ctx, start_job(ctx, drill_latest, None, [environment]), in_background=body.in_background)


@endpoint("GET", "/sites/{site_id}/{environment}/restore-drills", needs=Right.SITES)
def list_restore_drills(ctx: Context, environment: Environment) -> list[DrillRecord]:
    """List the environment's restore drills, newest first."""
    drills = select(Drill).where(Drill.environment_id == environment.environment_id).order_by(Drill.drill_id.desc())
    return [DrillRecord.model_validate(each) for each in ctx.db.scalars(on_page(ctx, drills))]
