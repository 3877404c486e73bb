"""The `updates` schedule. Each release has one rollout of the schedule's, which sites join as they become ready."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import exists, func, select, true, update
from sqlalchemy.orm import joinedload

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.deferring import deferred
from siteops_core.base.events import subscriber
from siteops_core.base.installation import Installation
from siteops_core.base.leases import Lease
from siteops_core.base.recurring import recurring
from siteops_core.base.stored_values import store_value
from siteops_core.jobs.claims import TaskFinished
from siteops_core.jobs.operations import operation
from siteops_core.jobs.scheduling.models import Turn
from siteops_core.jobs.scheduling.pausing import is_paused
from siteops_core.jobs.scheduling.schedules import DAY, Periods, scheduled
from siteops_core.jobs.work import Failed, Work
from siteops_core.sites.models import Environment
from siteops_core.updates.holds import holds_on
from siteops_core.updates.models import Offer, Survey
from siteops_core.updates.pending.applying import environments_by_id, in_rollouts, newest_core_only, rollout_of
from siteops_core.updates.pending.asking import ask_for_offers
from siteops_core.updates.pending.standing import Key, Pending, Standing
from siteops_core.updates.rollouts import statuses
from siteops_core.updates.rollouts.advancing import has_proved
from siteops_core.updates.rollouts.models import Origin, Rollout, Status, Target, TargetStatus
from siteops_core.updates.rollouts.planning import canaries_first, installs_of, plan_rollout, waves_of
from siteops_core.updates.rollouts.schemas import USUAL_WAVES
from siteops_core.wordpress.versions import compare

SCHEDULE = "updates"
TRY_AGAIN_AFTER = timedelta(hours=4)
LIKELY_CANARIES = 2
_IS_SCHEDULED = Rollout.origin == Origin.SCHEDULE
_OPEN = (Status.RUNNING, Status.COMPLETED, Status.NOTHING_UPDATED)


@operation("scheduled-updates", repeatable=True)
def look_for_updates(work: Work, _: None) -> None:
    if error := ask_for_offers(work):
        raise Failed(error, code="update_failed")


@scheduled(SCHEDULE, look_for_updates, None, changes_sites=True)
def who_gets_updates(ctx: Context) -> Periods:
    """Ask the environments that have updates on what they are offered, and send each release through a rollout."""
    return {DAY: (Environment.updates_enabled == true()) & (Environment.core != "")}


@subscriber
def plan_when_all_have_answered(ctx: Context, event: TaskFinished) -> None:
    task = event.task
    is_last = task.job.operation == look_for_updates.name and not task.job.remaining
    if is_last and (survey := ctx.db.get(Survey, task.environment_id or 0)):
        survey.plan_at = now()


@deferred("plan-updates", Survey.plan_at)
def plan_from_answers(lease: Lease, _: int) -> None:
    began = now()
    plan_updates(lease.installation)
    with lease.installation.writing() as ctx:
        ctx.db.execute(update(Survey).where(Survey.plan_at <= began).values(plan_at=None))


@recurring("plan-updates", every=timedelta(minutes=10))
def plan_updates(installation: Installation) -> None:
    """Start a rollout for each new release, and add the sites whose window has opened or whose wait is over."""
    with installation.writing() as ctx:
        if is_paused(ctx):
            return
        _review_halted(ctx)
    with installation.reading() as ctx:
        # A new site waits for its first turn, which leaves its owner time to set its rules.
        turns = select(Turn.environment_id).where(Turn.schedule == SCHEDULE, Turn.due_at.is_not(None))
        enrolled = set(ctx.db.scalars(turns.where(Turn.started_at.is_not(None))))
        standing = Standing(ctx)
        releases, taken = {each.key: each for each in standing.releases()}, _taken(ctx)
        stopped = select(Rollout.type, Rollout.slug, Rollout.version).where(_IS_SCHEDULED, Rollout.status.not_in(_OPEN))
        closed = {tuple(row) for row in ctx.db.execute(stopped)}
    ready = newest_core_only({key: each.where(None) & enrolled for key, each in releases.items() if key not in closed})
    for key, ids in ready.items():
        if joining := ids - taken.get(key, set()):
            with installation.writing() as ctx:
                store_value(ctx, "updates_planned_at", now())  # Its row lock keeps two planners apart.
                if rollout := _rollout_of(ctx, key):
                    _join(ctx, ctx.locked(rollout), joining)
                    continue
                likely = _likely_canaries(ctx, standing, releases[key], enrolled - ids - taken.get(key, set()))
                if environments := environments_by_id(ctx, joining | likely):
                    statuses.start(ctx, plan_rollout(ctx, rollout_of(ctx, key), Origin.SCHEDULE, environments))


def _taken(ctx: Context) -> dict[Key, set[int]]:
    """Those that wait for a release in any rollout, or have just had their try."""
    taken = in_rollouts(ctx, [Status.RUNNING, Status.PAUSED, Status.HALTED])
    tried = select(Rollout.type, Rollout.slug, Rollout.version, Target.environment_id).join(Target)
    for row in ctx.db.execute(tried.where(_IS_SCHEDULED, Target.ended_at > now() - TRY_AGAIN_AFTER)):
        taken.setdefault((row.type, row.slug, row.version), set()).add(row.environment_id)
    return taken


def _rollout_of(ctx: Context, key: Key) -> Rollout | None:
    return ctx.db.scalar(select(Rollout).filter_by(type=key[0], slug=key[1], version=key[2]).where(_IS_SCHEDULED))


def _likely_canaries(ctx: Context, standing: Standing, release: Pending, others: set[int]) -> set[int]:
    """The first site to hear of a release may be the busiest, so the best canaries are tried before their turn."""
    versions, inactive = installs_of(ctx, rollout_of(ctx, release.key))
    seen_at = select(func.min(Offer.seen_at)).filter_by(type=release.type, slug=release.slug, version=release.version)
    unasked = set(ctx.db.scalars(select(Survey.environment_id).where(Survey.asked_at < seen_at.scalar_subquery())))
    likely = [
        each
        for each in (others & unasked & versions.keys()) - inactive
        if compare(versions[each], release.version) < 0
        and standing.judge(release, versions[each], "", [each])[0].blocked_by is None
    ]
    order = canaries_first(environments_by_id(ctx, likely), inactive)
    kinds = ([each for each in order if each.is_production is kind] for kind in (False, True))
    return {each.environment_id for kind in kinds for each in kind[:LIKELY_CANARIES]}


def _join(ctx: Context, rollout: Rollout, ids: set[int]) -> None:
    """The newcomers and the waves that have not begun are divided anew, after the present wave."""
    if rollout.status not in _OPEN:
        return
    own = select(Target).filter_by(rollout_id=rollout.rollout_id).options(joinedload(Target.environment))
    targets = {each.environment_id: each for each in ctx.db.scalars(own)}
    ids = {each for each in ids if each not in targets or _may_try_again(targets[each])}
    if not ids:
        return
    ids |= {each for each, it in targets.items() if it.status is TargetStatus.PENDING and it.wave > rollout.wave}
    _, inactive = installs_of(ctx, rollout.release)
    proofs = [each for each in targets.values() if has_proved(rollout, each) and each.environment_id not in inactive]
    waves = waves_of(canaries_first(environments_by_id(ctx, ids), inactive), _sizes(proofs, len(ids)))
    for number, wave in enumerate(waves, rollout.wave + 1):
        for each in wave:
            target = targets.get(each.environment_id) or Target(rollout_id=rollout.rollout_id, environment=each)
            target.wave, target.status, target.reason, target.update_id = number, TargetStatus.PENDING, "", None
            target.is_done, target.missed_checks = False, 0
            ctx.db.add(target)
    statuses.reopen(ctx, rollout)


def _may_try_again(target: Target) -> bool:
    """One that was updated is offered the release again after its site is restored or copied over."""
    is_over = target.status in (TargetStatus.SKIPPED, TargetStatus.UPDATED) and not target.job_id
    return is_over and (target.ended_at is None or target.ended_at <= now() - TRY_AGAIN_AFTER)


def _sizes(proofs: Sequence[Target], waiting: int) -> Sequence[str]:
    """A release that has proved itself does not start from the beginning."""
    proved = sum(each.environment.is_production for each in proofs)
    return USUAL_WAVES if not proved else ["10%"] if proved * 10 < waiting else []


def _review_halted(ctx: Context) -> None:
    """One whose hold someone has released goes on. One whose release no site is offered any more is over."""
    same = (Offer.type == Rollout.type) & (Offer.slug == Rollout.slug) & (Offer.version == Rollout.version)
    halted = select(Rollout, exists().where(same)).where(_IS_SCHEDULED, Rollout.status == Status.HALTED)
    for rollout, is_offered in ctx.db.execute(halted.order_by(Rollout.rollout_id)).all():
        if ctx.locked(rollout).status is not Status.HALTED:
            continue
        if not is_offered:
            statuses.cancel(ctx, rollout)
        elif not any(hold.version == rollout.version for hold in holds_on(ctx, rollout.release)):
            statuses.resume(ctx, rollout)
