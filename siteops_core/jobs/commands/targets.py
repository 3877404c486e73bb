"""Turns the targets that a request names into environments. Those beyond the caller's reach are skipped."""

from collections.abc import Sequence

from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.base.database import plain_rows
from siteops_core.base.errors import BadRequest, Forbidden, Invalid, NotFound
from siteops_core.jobs.commands.schemas import Choosing, CommandCall, DryRun, TargetChoice, Targeted
from siteops_core.sites.access import reachable, reachable_environments
from siteops_core.sites.models import PRODUCTION, STAGING, Environment, Site
from siteops_core.sites.replies import Target
from siteops_core.sites.selector import Selector, selected, target_conditions


def targets_of(ctx: Context, asked: Choosing) -> list[Environment]:
    """At least one, except in a dry run."""
    if asked.select:
        return _selected_targets(ctx, asked.select, may_be_none=isinstance(asked, Targeted) and asked.dry_run)
    if not asked.environments:
        raise Invalid("environments", "must name at least one target, or else give select", code="missing_environments")
    return chosen_targets(ctx, asked.environments)


def named_targets(ctx: Context, asked: Choosing) -> list[Environment] | None:
    """For a request that has targets of its own when it names none."""
    return None if asked.environments is None and asked.select is None else targets_of(ctx, asked)


def command_targets(ctx: Context, call: CommandCall) -> list[Environment]:
    if call.select is None:
        if call.post_id is None:
            raise Invalid("post_id", "is required, or else select", code="rest_missing_callback_param")
        return site_targets(ctx, call.post_id, call.environment)
    if call.post_id:
        raise Invalid("post_id", "cannot be given with select. Put the ids into select.site_ids")
    if call.environment and call.environment.capitalize() != (call.select.environment or PRODUCTION):
        raise Invalid("environment", "belongs inside select, when that is given")
    return _selected_targets(ctx, call.select, may_be_none=call.dry_run)


def dry_run_of(targets: Sequence[Environment]) -> DryRun:
    shown = [
        Target(
            site_id=each.site_id,
            name=each.site.name,
            environment=each.environment,
            environment_id=each.environment_id,
            home_url=each.home_url,
        )
        for each in targets
    ]
    return DryRun(targets=shown)


def preview(ctx: Context, asked: Choosing) -> tuple[list[Target], set[str]]:
    """The targets and their queues. For thousands, loading whole environments would take ten times as long."""
    if not asked.select:
        named = targets_of(ctx, asked)
        return dry_run_of(named).targets, {each.site.queue for each in named}
    columns = Site.site_id, Environment.environment_id, Site.name, Environment.environment, Environment.home_url
    wanted = select(*columns, Site.queue).join(Environment).where(reachable(ctx.caller))
    rows = sorted(plain_rows(ctx.db.connection().execute(wanted.where(*target_conditions(ctx, asked.select)))))
    targets: list[Target] = [
        {"site_id": site_id, "name": name, "environment": environment, "environment_id": own_id, "home_url": url}
        for site_id, own_id, name, environment, url, _ in rows
    ]
    return targets, {row[-1] for row in rows}


def _selected_targets(ctx: Context, selector: Selector, *, may_be_none: bool) -> list[Environment]:
    if (targets := selected(ctx, selector)) or may_be_none:
        return targets
    raise BadRequest("None of your environments matches the selection.", code="no_targets")


def chosen_targets(ctx: Context, choices: Sequence[TargetChoice]) -> list[Environment]:
    """In the order given, each once."""
    ids = {choice.environment_id for choice in choices if choice.environment_id}
    site_ids = {choice.site_id for choice in choices if not choice.environment_id}
    wanted = Environment.environment_id.in_(ids) | Environment.site_id.in_(site_ids)
    found: dict[object, Environment] = {}
    for each in ctx.db.scalars(reachable_environments(ctx.caller).where(wanted)):
        found[each.environment_id] = found[each.site_id, each.environment] = each
    keys = [each.environment_id or (each.site_id, each.environment.capitalize() or PRODUCTION) for each in choices]
    if targets := list(dict.fromkeys(found[key] for key in keys if key in found)):
        return targets
    raise _none_reachable()


def site_targets(ctx: Context, site_ids: Sequence[int], environment: str) -> list[Environment]:
    """`Both` is Production, and Staging where there is one."""
    name = environment.capitalize() or PRODUCTION
    names = (PRODUCTION, STAGING) if name == "Both" else (name,)
    of_sites = reachable_environments(ctx.caller).where(Environment.site_id.in_(site_ids))
    reached = ctx.db.scalars(of_sites.order_by(Environment.site_id, Environment.environment_id)).all()
    if not reached:
        raise _none_reachable()
    if targets := [each for each in reached if each.environment in names]:
        return targets
    raise NotFound(f"None of these sites has an environment named {environment}.")


def _none_reachable() -> Forbidden:
    return Forbidden("None of the targets is an environment that you have access to.", code="invalid_targets")
