"""The named commands."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import selectinload

from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid, NotFound
from siteops_core.hosting.pushing import can_deploy_to_staging
from siteops_core.hosting.staging.addresses import Https, apply_https, launch
from siteops_core.hosting.staging.copying import create_staging, start_copies
from siteops_core.hosting.staging.migrating import Migration, migrate
from siteops_core.hosting.staging.own_plugins import ALLOWED_HOSTS, safeguard_again
from siteops_core.hosting.staging.schemas import (
    AllowedHosts,
    CopyInputs,
    DeployInputs,
    Forceable,
    LaunchInputs,
    MigrateInputs,
)
from siteops_core.jobs.commands.named import site_command
from siteops_core.jobs.commands.targets import site_targets
from siteops_core.jobs.models import Job
from siteops_core.jobs.starting import start_job
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.organization.users.identity import current_user
from siteops_core.sites.details import merge_details
from siteops_core.sites.models import PRODUCTION, STAGING, Environment, Site


@site_command("production-to-staging")
def start_deploy_to_staging(ctx: Context, targets: Sequence[Environment], inputs: DeployInputs) -> Job:
    """Copy Production onto Staging."""
    sites = _sites(ctx, targets)
    if (
        inputs.is_plain
        and len(sites) == 1
        and not sites[0].environment(STAGING)
        and can_deploy_to_staging(ctx, sites[0])
    ):
        return start_job(ctx, create_staging, inputs.value or "", [sites[0].production])
    sources = {_staging(site): site.production for site in sites}
    return start_copies(ctx, sources, inputs, inputs.value or "")


@site_command("staging-to-production")
def start_deploy_to_production(ctx: Context, targets: Sequence[Environment], inputs: DeployInputs) -> Job:
    """Copy Staging onto Production."""
    sources = {site.production: _staging(site) for site in _sites(ctx, targets)}
    return start_copies(ctx, sources, inputs, inputs.value or "")


@site_command("copy")
def start_copy(ctx: Context, targets: Sequence[Environment], inputs: CopyInputs) -> Job:
    """Copy this site onto the site whose id is `value`."""
    [destination] = site_targets(ctx, [inputs.value], PRODUCTION)
    return start_copies(ctx, {destination: _only(targets)}, inputs, current_user(ctx).email)


@site_command("migrate")
def start_migration(ctx: Context, targets: Sequence[Environment], inputs: MigrateInputs) -> Job:
    """Replace the site with the zip at the URL in `value`."""
    migration = Migration(url=inputs.value, update_urls=inputs.update_urls, force=inputs.force)
    return start_job(ctx, migrate, migration, [_only(targets)])


@site_command("launch")
def start_launch(ctx: Context, targets: Sequence[Environment], inputs: LaunchInputs) -> Job:
    """Change the site's address to the domain in `value`."""
    return start_job(ctx, launch, inputs.value, [_only(targets)])


@site_command("apply-https")
def start_https(ctx: Context, targets: Sequence[Environment], inputs: Forceable) -> Job:
    """Change the site's address to https, without www."""
    return start_job(ctx, apply_https, Https(www=False, force=inputs.force), targets)


@site_command("apply-https-with-www")
def start_https_with_www(ctx: Context, targets: Sequence[Environment], inputs: Forceable) -> Job:
    """Change the site's address to https, with www."""
    return start_job(ctx, apply_https, Https(www=True, force=inputs.force), targets)


@site_command("allow-hosts")
def start_allowing_hosts(ctx: Context, targets: Sequence[Environment], inputs: AllowedHosts) -> Job:
    """Let a staging copy call the hosts that are named."""
    for target in targets:
        if target.is_production:
            raise Invalid("environment", "Production may call any host. Name Staging")
        merge_details(ctx, target, {ALLOWED_HOSTS: inputs.value})
        record(
            ctx, target.site.subject, Action.UPDATED, f"Let {target.label} call {', '.join(inputs.value) or 'no host'}"
        )
    return start_job(ctx, safeguard_again, None, targets)


def _sites(ctx: Context, targets: Sequence[Environment]) -> Sequence[Site]:
    chosen = select(Site).where(Site.site_id.in_({target.site_id for target in targets})).order_by(Site.site_id)
    return ctx.db.scalars(chosen.options(selectinload(Site.environments))).all()


def _staging(site: Site) -> Environment:
    if staging := site.environment(STAGING):
        return staging
    raise NotFound(f"{site.name} has no Staging environment. Add one first.")


def _only(targets: Sequence[Environment]) -> Environment:
    if len(targets) > 1:
        raise Invalid("post_id", f"this command takes one environment, and {len(targets)} were named")
    return targets[0]
