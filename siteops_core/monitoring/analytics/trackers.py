"""Which trackers an environment has, and the must-use plugin that puts them on its pages."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden
from siteops_core.base.events import subscriber
from siteops_core.hosting.pushing import PushedAtHost
from siteops_core.jobs.commands.named import site_command
from siteops_core.jobs.models import Job, Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Work
from siteops_core.monitoring.analytics.schemas import PostedTrackers, Tracker
from siteops_core.providers.drivers import Unconfigured, operator_driver
from siteops_core.providers.registry import Registry
from siteops_core.sdk import AnalyticsService
from siteops_core.sites.details import merge_details
from siteops_core.sites.fields import name_from_url
from siteops_core.sites.ingest.commands import Answer, Posted, ingest_command
from siteops_core.sites.ingest.site_commands import as_merged, posted_environment
from siteops_core.sites.models import Environment, Site
from siteops_core.wordpress.caches import purge_caches
from siteops_core.wordpress.mu_plugins import place_mu_plugin, remove_mu_plugin

PLUGIN = Path(__file__).parent / "remote" / "tracker.php"


def trackers_of(environment: Environment) -> list[Tracker]:
    """Any ingest post can write `details`, so an entry that is no tracker is passed over."""
    stored, found = environment.details.get("fathom"), []
    for each in stored if isinstance(stored, list) else ():
        with suppress(ValidationError):
            found.append(Tracker.model_validate(each))
    return found


def chosen_tracker(environment: Environment, wanted: str) -> str:
    """One provider account counts every customer's sites, so a tracker is used only if it is this site's."""
    if not wanted:
        return next((each.code for each in trackers_of(environment)), "")
    for tracker in (each for sibling in environment.site.environments for each in trackers_of(sibling)):
        if tracker.code.lower() == wanted.lower():
            return tracker.code
    raise Forbidden(f"{wanted} is not a tracker of {environment.site.name}.")


def store_trackers(ctx: Context, environment: Environment, trackers: Sequence[Tracker]) -> None:
    merge_details(ctx, environment, {"fathom": [each.model_dump() for each in trackers]})


@ingest_command("update-fathom")
def update_trackers(ctx: Context, site: Site | None, data: PostedTrackers, posted: Posted) -> Answer:
    environment = posted_environment(ctx, site, posted, data.environment_id)
    store_trackers(ctx, environment, data.fathom)
    return Answer(response=f"Updated the trackers of {environment.label}.", environment=as_merged(posted))


@site_command("deploy-tracker")
def start_deploying_tracker(ctx: Context, targets: Sequence[Environment]) -> Job:
    """Put the analytics tracker on the site."""
    return start_job(ctx, deploy_tracker, None, targets)


@operation("deploy-tracker", lane=Lane.COMMAND, repeatable=True)
def deploy_tracker(work: Work, _: None) -> None:
    with work.reading() as ctx:
        trackers = trackers_of(ctx.db.get_one(Environment, work.environment.environment_id))
        scripts = [
            {"domain": name_from_url(each.domain).lower(), "attributes": dict(_driver(ctx).tracking_script(each.code))}
            for each in trackers
        ]
    if scripts:
        home = name_from_url(work.environment.home_url).lower()
        place_mu_plugin(work.connection, "analytics", PLUGIN, {"scripts": scripts, "home": home})
        work.say(f"Deployed {', '.join(each.code for each in trackers)}.")
    else:
        work.say("Removed the tracker." if remove_mu_plugin(work.connection, "analytics") else "There is no tracker.")
    purge_caches(work)


@subscriber
def restore_own_tracker(ctx: Context, event: PushedAtHost) -> None:
    if trackers_of(event.source) or trackers_of(event.target):
        start_deploying_tracker(ctx, [event.target])


def _driver(ctx: Context) -> type[AnalyticsService]:
    """A script needs no credentials, so with one driver installed it need not be set up."""
    try:
        return type(operator_driver(ctx, AnalyticsService))
    except Unconfigured:
        if len(installed := ctx.installation.part(Registry).of_kind(AnalyticsService)) == 1:
            return installed[0]
        raise
