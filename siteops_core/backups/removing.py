"""Erasing a site's record, once each of its environments has a final backup that was proved to restore."""

from collections.abc import Sequence

from siteops_core.backups.drills import drill
from siteops_core.backups.models import Reason
from siteops_core.backups.places import BACKUP
from siteops_core.backups.taking import save
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid
from siteops_core.base.schemas import Flag, Input
from siteops_core.jobs.commands.named import site_command
from siteops_core.jobs.models import Job
from siteops_core.jobs.operations import CHANGING, operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Failed, Work
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sdk import Cancelled, SiteError
from siteops_core.sites.lifecycle import erase_site
from siteops_core.sites.models import Environment, Site


class RemovalInputs(Input):
    force: Flag = False
    """Erase without a final backup."""


class Removal(Input):
    backed_up: list[int]
    """The environments that get a final backup."""


@site_command("remove", raw=True, admin_only=True)
def start_removal(ctx: Context, targets: Sequence[Environment], inputs: RemovalInputs) -> Job:
    """Take a final backup, and remove the site from SiteOps."""
    productions = [each for each in targets if each.is_production]
    if not productions:
        raise Invalid("environment", "remove erases a whole site. To delete one environment, use its DELETE route")
    environments = [each for production in productions for each in production.site.environments]
    backed_up = [] if inputs.force else [each for each in environments if each.address or each.is_production]
    for site in (each.site for each in backed_up if each.is_production):
        record(ctx, site.subject, Action.FINAL_BACKUP_REQUESTED, f"Requested final backups of {site.name}")
    removal = Removal(backed_up=[each.environment_id for each in backed_up])
    others = [each for each in environments if not each.is_production]
    return start_job(ctx, remove_site, removal, productions, also_locking=others)


@operation("remove", locks=[CHANGING, BACKUP], repeatable=True)
def remove_site(work: Work, removal: Removal) -> None:
    site_id, name = work.environment.site_id, work.environment.site.name
    with work.reading() as ctx:
        environments = ctx.db.get_one(Site, site_id).environments
        chosen = [(each, each.label) for each in environments if each.environment_id in removal.backed_up]
    for environment, label in chosen:
        try:
            drill(work, environment, save(work, environment, Reason.FINAL)[0])
        except Cancelled:
            raise
        except SiteError as error:
            way_out = "The site was not erased. To erase it without a final backup, send force: true."
            raise Failed(f"The final backup of {label} failed. {error} {way_out}") from error
    work.stop_if_cancelled()
    with work.writing() as ctx:
        if site := ctx.db.get(Site, site_id):
            erase_site(ctx, site)
    work.say(f"Erased {name}. Its server is untouched, and its backups stay until they are purged.")
