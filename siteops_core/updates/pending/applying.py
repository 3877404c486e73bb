"""A person sends pending updates through rollouts. That is also their approval, and ends the wait."""

from collections.abc import Collection, Mapping

from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest
from siteops_core.jobs.commands.targets import named_targets
from siteops_core.sites.access import reachable_environments
from siteops_core.sites.models import Environment
from siteops_core.updates.pending.schemas import Application, Blocker
from siteops_core.updates.pending.standing import Key, Standing
from siteops_core.updates.rollouts import statuses
from siteops_core.updates.rollouts.models import Origin, Rollout, Status, Target, TargetStatus
from siteops_core.updates.rollouts.planning import plan_rollout
from siteops_core.updates.rollouts.schemas import NewRollout
from siteops_core.updates.settings import UpdateSettings
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.versions import version_key

MOST_AT_ONCE = 500
_YIELD_TO_A_PERSON = (None, Blocker.APPROVAL, Blocker.WAITING, Blocker.WINDOW)


def apply_updates(ctx: Context, asked: Application) -> list[Rollout]:
    named = named_targets(ctx, asked)
    within = None if named is None else {each.environment_id for each in named}
    releases = {each.key: each for each in Standing(ctx).releases()}
    if asked.updates:
        keys = [(each.type, each.slug, each.version) for each in asked.updates]
        if unknown := [f"{slug} {version}" for kind, slug, version in keys if (kind, slug, version) not in releases]:
            raise BadRequest(f"None of your environments is offered {unknown[0]}.", code="not_pending")
        # The plan then says why it skips each site that cannot have it.
        wanted = {key: releases[key].where(None, *Blocker) for key in keys}
    else:
        allowed = (*_YIELD_TO_A_PERSON, *([Blocker.SWITCHED_OFF] if asked.include_switched_off else ()))
        wanted = newest_core_only({key: each.where(*allowed) for key, each in releases.items()})
    busy = in_rollouts(ctx, [Status.RUNNING])
    wanted = {key: (ids if within is None else ids & within) - busy.get(key, set()) for key, ids in wanted.items()}
    wanted = {key: ids for key, ids in wanted.items() if ids}
    if not wanted:
        said = "There is nothing to apply. What is pending is blocked, or in a running rollout already."
        raise BadRequest(said, code="no_targets")
    if len(wanted) > MOST_AT_ONCE:
        raise BadRequest(f"That is {len(wanted):,} releases. Choose at most {MOST_AT_ONCE}.", code="too_many")
    rollouts = []
    for key, ids in wanted.items():
        new = rollout_of(ctx, key).model_copy(update={"include_switched_off": asked.include_switched_off})
        rollouts.append(rollout := plan_rollout(ctx, new, Origin.OFFERS, environments_by_id(ctx, ids)))
        if asked.start:
            statuses.start(ctx, rollout)
    return rollouts


def rollout_of(ctx: Context, key: Key) -> NewRollout:
    soak_seconds = ctx.installation.configured(UpdateSettings).update_soak_seconds
    return NewRollout.model_construct(type=key[0], slug=key[1], version=key[2], soak_seconds=soak_seconds)


def environments_by_id(ctx: Context, ids: Collection[int]) -> list[Environment]:
    chosen = reachable_environments(ctx.caller).where(Environment.environment_id.in_(ids))
    return list(ctx.db.scalars(chosen.order_by(Environment.environment_id)))


def newest_core_only(wanted: Mapping[Key, set[int]]) -> dict[Key, set[int]]:
    """A site is offered the last release of each branch of WordPress, and needs only the newest that it may have."""
    chosen, served = dict(wanted), set[int]()
    cores = [key for key in wanted if key[0] is ComponentType.CORE]
    for key in sorted(cores, key=lambda key: version_key(key[2]), reverse=True):
        chosen[key] = wanted[key] - served
        served |= wanted[key]
    return chosen


def in_rollouts(ctx: Context, states: Collection[Status]) -> dict[Key, set[int]]:
    """For each release, the environments that wait for it in a rollout."""
    waiting = select(Rollout.type, Rollout.slug, Rollout.version, Target.environment_id).join(Target)
    found: dict[Key, set[int]] = {}
    for row in ctx.db.execute(waiting.where(Rollout.status.in_(states), Target.status == TargetStatus.PENDING)):
        found.setdefault((row.type, row.slug, row.version), set()).add(row.environment_id)
    return found
