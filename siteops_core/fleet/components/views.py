from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Invalid
from siteops_core.base.known_fields import hint
from siteops_core.base.web.endpoints import endpoint
from siteops_core.fleet.components.changing import change_component
from siteops_core.fleet.components.models import Verb
from siteops_core.fleet.components.schemas import (
    MOST_UPLOADED,
    Activation,
    ComponentChoice,
    Deletion,
    NewInstall,
    Order,
)
from siteops_core.fleet.components.sources import store_package
from siteops_core.jobs.commands.recording import record_run
from siteops_core.jobs.commands.schemas import DryRun
from siteops_core.jobs.commands.targets import dry_run_of, targets_of
from siteops_core.jobs.results import answer
from siteops_core.jobs.schemas import JobState, Queued
from siteops_core.sites.models import Environment
from siteops_core.updates.one_site_first import start_one_site_first
from siteops_core.updates.rollouts.planning import canaries_first, installs_of
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.models import Component, Install

Started = JobState | Queued | DryRun


@endpoint("POST", "/components/install", needs=Right.SITES, calls_out=True, body_limit=MOST_UPLOADED * 3 // 2)
def install_component(ctx: Context, body: NewInstall) -> Started:
    """Install a plugin or theme on the targets, one site first. A site that it breaks is put back."""
    targets = targets_of(ctx, body)
    if body.dry_run:
        return dry_run_of(targets)
    package = store_package(ctx, body)
    options = body.model_dump(include={"type", "activate", "network"})
    order = Order(verb=Verb.INSTALL, slug=package.slug, package=package, **options)
    return _start(ctx, order, targets_of(ctx, body), in_background=body.in_background)


@endpoint("POST", "/components/activate", needs=Right.SITES, calls_out=True)
def activate_component(ctx: Context, body: Activation) -> Started:
    """Switch a plugin on, or switch to a theme, one site first. A site that it breaks is put back."""
    return _change(ctx, body, Verb.ACTIVATE, activate=True, network=body.network)


@endpoint("POST", "/components/deactivate", needs=Right.SITES, calls_out=True)
def deactivate_component(ctx: Context, body: ComponentChoice) -> Started:
    """Switch a plugin off, even one that crashes the site. On a network, that is on all its sites."""
    if body.type == "theme":
        raise Invalid("type", "a site always has a theme, so activate another one instead")
    return _change(ctx, body, Verb.DEACTIVATE)


@endpoint("POST", "/components/delete", needs=Right.SITES, calls_out=True)
def delete_component(ctx: Context, body: Deletion) -> Started:
    """Delete a plugin or theme, unless something that is in use needs it."""
    if body.type == "theme" and body.uninstall:
        raise Invalid("uninstall", "only a plugin has an uninstaller")
    return _change(ctx, body, Verb.DELETE, uninstall=body.uninstall)


def _change(ctx: Context, body: ComponentChoice, verb: Verb, **options: bool) -> Started:
    targets = targets_of(ctx, body)
    order = Order.model_validate({"verb": verb, "type": ComponentType(body.type), "slug": body.slug, **options})
    _require_known(ctx, order, targets)
    if body.dry_run:
        return dry_run_of(targets)
    return _start(ctx, order, targets, in_background=body.in_background)


def _require_known(ctx: Context, order: Order, targets: list[Environment]) -> None:
    here = Install.environment_id.in_([each.environment_id for each in targets])
    known = ctx.db.scalars(select(Component.slug).join(Install).where(here, Component.type == order.type).distinct())
    if order.slug not in (slugs := known.all()) and any(each.synced_at for each in targets):
        said = f"None of these sites had the {order.component.name} when it was last synced."
        raise BadRequest(f"{said} {hint(order.slug, slugs) if slugs else ''}".strip(), code="unknown_slug")


def _start(ctx: Context, order: Order, targets: list[Environment], *, in_background: bool) -> JobState | Queued:
    installed, inactive = installs_of(ctx, order.component)
    idle = {each.environment_id for each in targets} - (installed.keys() - inactive)
    ordered = canaries_first(sorted(targets, key=lambda each: each.is_production), set() if order.activate else idle)
    job = start_one_site_first(ctx, change_component, order, ordered)
    record_run(ctx, job, targets, f"{order.verb} {order.component.name}", slug=order.slug)
    return answer(ctx, job, in_background=in_background)
