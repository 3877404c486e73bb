"""Hands activity, alerts and events to plugins, through a job, so that they see only what is committed."""

from dataclasses import fields

import structlog

from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.jobs.operations import operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Work
from siteops_core.monitoring.webhooks.emitting import Emitted
from siteops_core.organization.activity.recording import Recorded
from siteops_core.plugins.fleet import Fleet
from siteops_core.providers.registry import Registry, has_third_party_plugins
from siteops_core.sdk import ActivityEntry, Alert, Event

log = structlog.get_logger()


@subscriber
def queue_activity(ctx: Context, event: Recorded) -> None:
    if _is_heard(ctx, "siteops_activity"):
        facts = {each.name: getattr(event.activity, each.name) for each in fields(ActivityEntry)}
        facts["context"] = event.activity.context or {}
        entry = ActivityEntry(**facts)
        start_job(ctx, tell_of_activity, entry, [None]).user_id = None


@subscriber
def queue_event(ctx: Context, event: Emitted) -> None:
    if _is_heard(ctx, "siteops_event") or (event.name.startswith("alert.") and _is_heard(ctx, "siteops_alert")):
        start_job(ctx, tell_of_event, Event(name=event.name, data=event.data), [None]).user_id = None


@operation("plugin-activity", locks=[])
def tell_of_activity(work: Work, entry: ActivityEntry) -> None:
    _tell(work, "siteops_activity", entry=entry)


@operation("plugin-event", locks=[])
def tell_of_event(work: Work, event: Event) -> None:
    _tell(work, "siteops_event", event=event)
    if event.name.startswith("alert."):
        facts = {**event.data, "is_cleared": event.name == "alert.cleared"}
        _tell(work, "siteops_alert", alert=Alert(**{each.name: facts[each.name] for each in fields(Alert)}))


def _is_heard(ctx: Context, hook: str) -> bool:
    return ctx.installation.part(has_third_party_plugins) and bool(ctx.installation.part(Registry).implementing(hook))


def _tell(work: Work, hook: str, **news: object) -> None:
    registry = work.installation.part(Registry)
    for plugin in registry.implementing(hook):
        try:
            registry.call(plugin, hook, siteops=Fleet(work.installation, plugin.name), **news)
        except Exception:
            log.exception("a plugin failed", plugin=plugin.label, hook=hook)
