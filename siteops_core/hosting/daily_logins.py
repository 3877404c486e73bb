"""Follows a host that moves a site or changes its password."""

from siteops_core.base.context import Context
from siteops_core.hosting.remote_sync import sync_with_host
from siteops_core.jobs.operations import operation
from siteops_core.jobs.scheduling.schedules import DAY, Periods, scheduled
from siteops_core.jobs.work import Work
from siteops_core.providers.drivers import Unconfigured
from siteops_core.providers.registry import Registry
from siteops_core.providers.rows import IMPORT_ABILITIES
from siteops_core.sdk import Hosting
from siteops_core.sites.models import PRODUCTION, Environment, Site


@operation("remote-sync", locks=(), repeatable=True)
def refresh_login(work: Work, _: None) -> None:
    try:
        with work.installation.calling_out(work.caller) as ctx:
            report = sync_with_host(ctx, ctx.db.get_one(Site, work.environment.site_id), dry_run=False, unattended=True)
    except Unconfigured as error:
        work.say(str(error))
    else:
        work.say("\n".join([report.message, *report.warnings]))


@scheduled("remote-sync", refresh_login, None, changes_sites=False, over_ssh=False)
def sites_at_a_host(ctx: Context) -> Periods:
    """Read each linked site's connection details from its host, daily."""
    able = [each.slug for each in ctx.installation.part(Registry).of_kind(Hosting) if each.can(*IMPORT_ABILITIES)]
    return {DAY: (Environment.environment == PRODUCTION) & Site.provider.in_(able) & (Site.provider_site_id != "")}
