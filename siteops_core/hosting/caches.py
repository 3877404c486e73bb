"""The host's own page cache is emptied with the site's."""

import time

from siteops_core.base.context import Context
from siteops_core.base.errors import Problem
from siteops_core.base.events import subscriber
from siteops_core.hosting.actions import HostingSettings
from siteops_core.hosting.connections import host_of, remote_environment
from siteops_core.sdk import ProviderError, Stage
from siteops_core.sites.models import Environment
from siteops_core.wordpress.caches import PurgingCaches

PATIENCE = 60


@subscriber
def purge_at_host(ctx: Context, purging: PurgingCaches) -> None:
    environment = ctx.db.get(Environment, purging.environment.environment_id)
    if not (environment and environment.site.provider_site_id):
        return
    try:
        driver = host_of(ctx, environment.site).driver
        if driver.can("environments") and driver.can("purge_cache"):
            operation_id = driver.purge_cache(remote_environment(driver, environment))
            deadline = time.monotonic() + PATIENCE
            while operation_id and (stage := driver.progress(operation_id).stage) is not Stage.DONE:
                if stage is Stage.FAILED or time.monotonic() > deadline:
                    purging.notes.append("The host was asked to empty its cache, and has not confirmed it.")
                    return
                time.sleep(min(1, ctx.installation.configured(HostingSettings).provider_poll_seconds))
    except (Problem, ProviderError) as error:
        purging.notes.append(f"The host's own cache could not be emptied. {error}")
