"""Turns a request into a plan: which environments get the release, and in which wave. No site is contacted."""

import math
from collections.abc import Iterable, Sequence

from sqlalchemy import insert, select

from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest
from siteops_core.jobs.commands.targets import named_targets
from siteops_core.organization.users.limits import sites_limit_of
from siteops_core.sites.access import reachable_environments
from siteops_core.sites.models import Environment
from siteops_core.updates.holds import holds_on, why_held
from siteops_core.updates.rollouts.models import NO_WAVE, Origin, Rollout, Target, TargetStatus
from siteops_core.updates.rollouts.schemas import STAGING_WAVE, NewRollout
from siteops_core.updates.rollouts.statuses import announce
from siteops_core.updates.rules import SWITCHED_OFF, Named, rules_of, why_excluded, why_not_newer
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.models import Component, Install


def plan_rollout(
    ctx: Context, new: NewRollout, origin: Origin = Origin.PERSON, chosen: list[Environment] | None = None
) -> Rollout:
    """`chosen` are environments that the caller is known to reach, in place of those that `new` names."""
    versions, inactive = installs_of(ctx, new)
    environments = chosen or _environments(ctx, new, versions)
    reasons = _reasons_to_skip(ctx, new, environments, versions)
    order = canaries_first(environments, inactive)
    waves = waves_of([each for each in order if each.environment_id not in reasons], new.waves)
    fields = new.model_dump(include={"type", "slug", "version", "soak_seconds", "max_failures", "include_switched_off"})
    rollout = Rollout(**fields, package_url=new.package_url or "", user_id=ctx.caller.user_id, origin=origin)
    rollout.sites_limit = sites_limit_of(ctx.caller)
    ctx.db.add(rollout)
    ctx.db.flush()
    wave_of = {each.environment_id: number for number, wave in enumerate(waves, 1) for each in wave}
    targets = [
        {
            "rollout_id": rollout.rollout_id,
            "environment_id": each,
            "wave": wave_of.get(each, NO_WAVE),
            "status": TargetStatus.PENDING if each in wave_of else TargetStatus.SKIPPED,
            "reason": reasons.get(each, ""),
        }
        for each in (*wave_of, *reasons)
    ]
    ctx.db.execute(insert(Target), targets)
    announce(ctx, rollout, "planned")
    return rollout


def canaries_first(environments: Iterable[Environment], inactive: set[int]) -> list[Environment]:
    """A site where it is switched off proves nothing, and the quietest site is the cheapest one to break."""
    return sorted(environments, key=lambda each: (each.environment_id in inactive, each.visits))


def installs_of(ctx: Context, new: Named) -> tuple[dict[int, str], set[int]]:
    """The version on each environment that has it, and those where it is not active."""
    if new.type is ComponentType.CORE:
        with_core = select(Environment.environment_id, Environment.core).where(Environment.core != "")
        return dict(ctx.db.execute(with_core).all()), set()
    installs = select(Install.environment_id, Install.version, Install.status).join(Component)
    installs = installs.where(Component.slug == new.slug, Component.type == new.type)
    rows = ctx.db.execute(installs.where(Install.status.not_in(["must-use", "dropin"]))).all()
    inactive = {row.environment_id for row in rows if row.status == "inactive"}
    return {row.environment_id: row.version for row in rows}, inactive


def _environments(ctx: Context, new: NewRollout, versions: dict[int, str]) -> list[Environment]:
    if named := named_targets(ctx, new):
        return named
    reached = ctx.db.scalars(reachable_environments(ctx.caller).order_by(Environment.environment_id))
    if running_it := [each for each in reached if each.environment_id in versions]:
        return running_it
    raise BadRequest(f"None of your environments had {new.name} when it was last synced.", code="no_targets")


def _reasons_to_skip(
    ctx: Context, new: NewRollout, environments: list[Environment], versions: dict[int, str]
) -> dict[int, str]:
    """Each task asks all of this again, of the site itself."""
    rules, holds, reasons = rules_of(ctx, environments), holds_on(ctx, new), {}
    for each in environments:
        own, installed = rules[each.environment_id], versions.get(each.environment_id, "")
        reason = (
            (None if each.environment_id in versions or not each.synced_at else "It is not installed.")
            or (None if own.updates_enabled or new.include_switched_off else SWITCHED_OFF)
            or why_not_newer(installed, new.version)
            or why_excluded(own, new, installed, new.version if installed else None)
            or why_held(holds, each.site, new.version)
        )
        if reason:
            reasons[each.environment_id] = reason
    return reasons


def waves_of(environments: list[Environment], sizes: Sequence[int | str]) -> list[list[Environment]]:
    waves, left = [], environments
    for size in map(str, sizes):
        if size == STAGING_WAVE:
            waves.append([each for each in left if not each.is_production])
            left = [each for each in left if each.is_production]
        else:
            count = math.ceil(len(environments) * int(size[:-1]) / 100) if size.endswith("%") else int(size)
            waves.append(left[:count])
            left = left[count:]
    return [wave for wave in (*waves, left) if wave]
