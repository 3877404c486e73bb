"""Our must-use plugins around a copy: staging gets its safeguards, and no environment keeps another's."""

from collections.abc import Mapping

from pydantic import TypeAdapter

from siteops_core.backups.restoring import OwnPluginChanged
from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.hosting.staging.surveys import REMOTE, Side, look_at, run_on_tables
from siteops_core.jobs.models import Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Work
from siteops_core.sdk import SiteConnection
from siteops_core.sites.models import Environment, Site
from siteops_core.wordpress.caches import purge_caches
from siteops_core.wordpress.mu_plugins import OWN_MU_PLUGINS, place_mu_plugin
from siteops_core.wordpress.transfer.frames import checking_answer

PURPOSE = "staging"
ALLOWED_HOSTS = "allowed_hosts"
"""In an environment's details: the hosts that it may call although it is a copy."""
Plugins = Mapping[str, tuple[str, int]]
"""By file name: the code in base64, and the mode."""
_PLUGINS = TypeAdapter(dict[str, tuple[str, int]])


def safeguard(work: Work, target: Side) -> None:
    """Turn mail, indexing, cron and outgoing calls off, anywhere but in production."""
    if not target.environment.is_production:
        with work.reading() as ctx:
            live = ctx.db.get_one(Site, target.environment.site_id).production.home_url.rstrip("/")
            allowed = ctx.db.get_one(Environment, target.environment.environment_id).details.get(ALLOWED_HOSTS, [])
        settings = {"live_home": "" if live == target.home else live, "allowed_hosts": allowed}
        place_mu_plugin(target.connection, PURPOSE, REMOTE / "staging_plugin.php", settings)
        if run_on_tables(target.connection, "environment_type.php") is True:
            work.say("wp-config.php set WP_ENVIRONMENT_TYPE to production. It now says staging.")


@subscriber
def keep_safeguard(ctx: Context, changed: OwnPluginChanged) -> None:
    """The database may still be a copy of production's, with its customers."""
    if changed.purpose == PURPOSE:
        start_job(ctx, safeguard_again, None, [changed.environment])


@operation("safeguard-staging", lane=Lane.COMMAND, repeatable=True)
def safeguard_again(work: Work, _: None) -> None:
    safeguard(work, look_at(work, work.environment))
    purge_caches(work)


def read_own_plugins(connection: SiteConnection) -> Plugins:
    return _change(connection, {})


def remove_own_plugins(connection: SiteConnection, foreign: Plugins, *, put_back: Plugins) -> None:
    """After a host has copied the `foreign` ones along with everything else."""
    present = read_own_plugins(connection)
    arrived = [name for name, (code, _) in foreign.items() if name in present and present[name][0] == code]
    _change(connection, {**dict.fromkeys(arrived), **put_back})


def _change(connection: SiteConnection, changes: Mapping[str, tuple[str, int] | None]) -> Plugins:
    found = run_on_tables(connection, "own_plugins.php", pattern=OWN_MU_PLUGINS, changes=dict(changes))
    with checking_answer():
        return _PLUGINS.validate_python(found)
