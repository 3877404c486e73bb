"""Hands activity to plugins, through a job, so that they see only what is committed and can slow no request."""

import structlog

from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.jobs.operations import operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Work
from siteops_core.organization.activity.recording import Recorded
from siteops_core.providers.registry import Registry, has_third_party_plugins
from siteops_core.sdk import ActivityEntry

log = structlog.get_logger()


@subscriber
def queue_for_plugins(ctx: Context, event: Recorded) -> None:
    installation, row = ctx.installation, event.activity
    if (
        installation.part(has_third_party_plugins)
        and installation.part(Registry).plugins.hook.siteops_activity.get_hookimpls()
    ):
        entry = ActivityEntry(
            action=row.action,
            entity_type=row.entity_type,
            entity_id=row.entity_id,
            entity_name=row.entity_name,
            description=row.description,
            user_id=row.user_id,
            account_id=row.account_id,
            context=row.context or {},
        )
        start_job(ctx, tell_plugins, entry, [None]).user_id = None


@operation("plugin-activity", locks=[])
def tell_plugins(work: Work, entry: ActivityEntry) -> None:
    plugins = work.installation.part(Registry).plugins
    for each in plugins.hook.siteops_activity.get_hookimpls():
        try:
            plugins.subset_hook_caller("siteops_activity", plugins.get_plugins() - {each.plugin})(entry=entry)
        except Exception:
            log.exception("a plugin failed on an activity entry", plugin=each.plugin_name)
