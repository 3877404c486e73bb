"""Plugins' health checks, their steps after an update, and their caches."""

import structlog

from siteops_core import sdk
from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.base.text import storable
from siteops_core.jobs.work import Work
from siteops_core.plugins.fleet import Fleet, Session, environment_value
from siteops_core.plugins.offers import Offers
from siteops_core.providers.registry import Registry, has_third_party_plugins
from siteops_core.updates.extending import StepRefused, follow_up, further_problems
from siteops_core.updates.health import reason_of
from siteops_core.updates.models import Update
from siteops_core.wordpress.caches import PurgingCaches

log = structlog.get_logger()
LONGEST_SENTENCE = 500


@further_problems.answer
def run_health_checks(_: Context, work: Work, connection: sdk.SiteConnection) -> dict[str, str]:
    problems = {}
    for name, check in work.installation.part(Offers).all(sdk.HealthCheck).items():
        try:
            if problem := check.run(Session(connection, work.environment)):
                problems[name] = _sentence(problem)
        except Exception as error:
            problems[name] = f"It could not run. {_reason(error, name)}"
    return problems


@follow_up.answer
def run_update_steps(_: Context, work: Work, update: Update) -> list[str]:
    done = sdk.Update(
        type=update.type.value, slug=update.slug, version_before=update.version_before, version=update.version
    )
    notes = []
    for name, step in work.installation.part(Offers).all(sdk.UpdateStep).items():
        try:
            if note := step.run(Session(work.connection, work.environment), done):
                notes.append(_sentence(note))
        except Exception as error:
            raise StepRefused(f"The step {name} failed. {_reason(error, name)}") from None
    return notes


@subscriber
def purge_plugins_caches(ctx: Context, purging: PurgingCaches) -> None:
    if not ctx.installation.part(has_third_party_plugins):
        return
    registry, environment = ctx.installation.part(Registry), environment_value(purging.environment)
    for plugin in registry.implementing("siteops_purge_cache"):
        ctx.call_out()
        try:
            fleet = Fleet(ctx.installation, plugin.name)
            registry.call(plugin, "siteops_purge_cache", siteops=fleet, environment=environment)
        except Exception as error:
            purging.notes.append(f"The plugin {plugin.name} could not empty its cache. {_reason(error, plugin.name)}")


def _reason(error: Exception, name: str) -> str:
    """A lost connection or a cancel says nothing about the site, and is raised again."""
    if isinstance(error, sdk.Cancelled):
        raise error
    if isinstance(error, sdk.StepFailed):
        return _sentence(reason_of(error))
    if isinstance(error, sdk.SiteError | sdk.Refusal | sdk.ProviderError):
        return _sentence(error)
    log.error("a plugin failed", plugin=name, exc_info=error)
    return f"The worker's log has its {type(error).__name__}."


def _sentence(said: object) -> str:
    return str(storable(str(said)))[:LONGEST_SENTENCE]
