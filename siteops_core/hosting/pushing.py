"""Copying one environment onto another at the host that has both.

The `start_` functions need a context that may call out, and commit. The caller has checked access to the sites.
"""

from dataclasses import dataclass, replace

from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Conflict, NotFound, Problem
from siteops_core.hosting.actions import begin
from siteops_core.hosting.connections import Host, host_of, remote_environment, remote_environments, remote_id
from siteops_core.hosting.models import ProviderAction
from siteops_core.hosting.remote_sync import link_environment
from siteops_core.hosting.schemas import Started
from siteops_core.hosting.steps import NotYet, Turn, step
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sdk import OutcomeUnknown, ProviderError, RemoteEnvironment, VendorUnavailable
from siteops_core.sites.access import reach_site
from siteops_core.sites.models import PRODUCTION, STAGING, Environment, Site
from siteops_core.sites.timeline.entries import add_entry
from siteops_core.wordpress.inventory.operations import start_sync

PUSH = ("environments", "push")
STAGE = (*PUSH, "login", "create_staging")


@dataclass(frozen=True)
class PushedAtHost:
    """The host has replaced the target's files and database, our must-use plugins included, with the source's."""

    source: Environment
    target: Environment


def can_push(ctx: Context, source: Environment, target: Environment) -> bool:
    """Whether one connection that the caller may use holds both, and can push. It asks no vendor."""
    hosts = [_able_host(ctx, each.site, PUSH) for each in (source, target)]
    connections = {(host.driver.slug, host.provider_id) if host else None for host in hosts}
    return source.environment_id != target.environment_id and len(connections) == 1 and None not in connections


def can_deploy_to_staging(ctx: Context, site: Site) -> bool:
    """Whether the host can copy production to staging, making that first if the site has none."""
    return _able_host(ctx, site, STAGE) is not None


def start_push(ctx: Context, source: Environment, target: Environment) -> Started:
    host = host_of(ctx, target.site, *PUSH)
    remote_id(target.site)
    if not can_push(ctx, source, target):
        raise BadRequest("The two environments are not on one provider connection.", code="provider_mismatch")
    return _start(
        ctx, host, "push_environment", source, target.site, target.environment, [*_undo_point(host), "push", "pushed"]
    )


def start_deploy_to_staging(ctx: Context, site: Site) -> Started:
    host = host_of(ctx, site, *STAGE)
    exists = STAGING in remote_environments(host.driver, remote_id(site))
    copying = [*_undo_point(host), "push"] if exists else ["create_staging"]
    return _start(ctx, host, "deploy-to-staging", site.production, site, STAGING, [*copying, "link_staging", "pushed"])


def _able_host(ctx: Context, site: Site, abilities: tuple[str, ...]) -> Host | None:
    try:
        return host_of(ctx, site, *abilities) if site.provider_site_id else None
    except (Problem, ProviderError):
        return None


def _undo_point(host: Host) -> list[str]:
    return ["back_up"] if host.driver.can("back_up") else []


def _start(
    ctx: Context, host: Host, command: str, source: Environment, site: Site, target: str, steps: list[str]
) -> Started:
    action = ProviderAction(
        provider=host.driver.slug,
        provider_id=host.provider_id,
        site_id=site.site_id,
        command=command,
        name=site.name,
        plan={"source_id": source.environment_id, "target": target},
        occupies=f"site:{site.site_id}",
        steps=steps,
    )
    return begin(ctx, action, f"Copying {source.label} to {site.name} ({target}).")


def _source(turn: Turn) -> Environment:
    if source := turn.ctx.db.get(Environment, turn.action.plan["source_id"]):
        return source
    raise Conflict("The source environment has been removed.")


def _remote_target(turn: Turn) -> RemoteEnvironment:
    name = turn.action.plan["target"]
    if target := remote_environments(turn.driver, remote_id(turn.site)).get(name):
        return target
    raise NotFound(f"{turn.action.provider} has no {name} environment for {turn.site.name}.")


@step("back_up")
def back_up(turn: Turn) -> str | None:
    return turn.driver.back_up(_remote_target(turn), "Before a push")


@step("push")
def push(turn: Turn) -> str | None:
    """Nothing at a host shows whether a push was made, and a second could wipe what came after the first."""
    unsure = f"{turn.action.provider} may or may not have made the push. Check its panel before you repeat it."
    if turn.action.maybe_sent:
        raise Problem(unsure, code="provider_error", status=502)
    for site in (_source(turn).site, turn.site):
        reach_site(turn.ctx, site.site_id)
    source, target = remote_environment(turn.driver, _source(turn)), _remote_target(turn)
    try:
        with turn.sending() as driver:
            return driver.push(source, target)
    except (OutcomeUnknown, VendorUnavailable) as error:
        raise Problem(f"{unsure} ({error})", code="provider_error", status=502) from None


@step("create_staging")
def create_staging(turn: Turn) -> str | None:
    environments = remote_environments(turn.driver, remote_id(turn.site))
    if STAGING in environments:
        return None
    turn.wait_before_resending("the staging environment")
    with turn.sending() as driver:
        return driver.create_staging(environments[PRODUCTION])


@step("link_staging")
def link_staging(turn: Turn) -> None:
    staging = remote_environments(turn.driver, remote_id(turn.site)).get(STAGING)
    if staging is None:
        raise NotYet(f"{turn.action.provider} does not list the staging environment yet.")
    link_environment(turn.ctx, turn.host, turn.site, staging)


@step("pushed")
def finish_push(turn: Turn) -> None:
    ctx, source, site = turn.ctx, _source(turn), turn.site
    if (target := site.environment(turn.action.plan["target"])) is None:
        raise Conflict("The push was made, but its target has been removed here.")
    said = f"Deployed {source.label} to {target.label}"
    subject = replace(site.subject, entity_type="environment", entity_id=target.environment_id, name=target.label)
    record(ctx, subject, Action.DEPLOYED, said, site_id=site.site_id, source_environment_id=source.environment_id)
    add_entry(ctx, [site.site_id], said)
    start_sync(ctx, [target])
    ctx.publish(PushedAtHost(source, target))
