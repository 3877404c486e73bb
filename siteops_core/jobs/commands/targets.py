"""Turns the targets that a request names into environments. Those beyond the caller's reach are skipped."""

from collections.abc import Sequence

from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, NotFound
from siteops_core.jobs.commands.schemas import TargetChoice
from siteops_core.sites.access import reachable_environments
from siteops_core.sites.models import PRODUCTION, STAGING, Environment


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
