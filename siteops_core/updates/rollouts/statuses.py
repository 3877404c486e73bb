"""A rollout's changes of status, by a person or by its own failures."""

from collections.abc import Sequence

from sqlalchemy import func, select, update

from siteops_core.base.caller import Caller
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.copying import SealingBackup
from siteops_core.base.errors import Conflict
from siteops_core.base.events import subscriber
from siteops_core.base.mail import Mail, send_mail
from siteops_core.base.mail.composing import Button
from siteops_core.base.stored_values import public_url
from siteops_core.monitoring.webhooks.audiences import Audience
from siteops_core.monitoring.webhooks.emitting import emit
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record
from siteops_core.organization.users.identity import caller_of
from siteops_core.organization.users.limits import within_sites
from siteops_core.organization.users.models import User
from siteops_core.organization.users.operator import alert_operator
from siteops_core.sites.models import Environment, Site
from siteops_core.updates.fixes import advisories_on, fixed_by
from siteops_core.updates.holds import hold_for, holds_on, place_hold, release_hold, why_held
from siteops_core.updates.models import Offer, Update
from siteops_core.updates.rollouts.models import Origin, Rollout, Status, Target, TargetStatus
from siteops_core.updates.rollouts.reading import rollout_record
from siteops_core.updates.runs import database_note

MOST_LISTED = 50
_WENT_WRONG = (TargetStatus.ROLLED_BACK, TargetStatus.FAILED)


def announce(ctx: Context, rollout: Rollout, change: str) -> None:
    action = {"planned": Action.CREATED, "halted": Action.FAILED}.get(change, Action.UPDATED)
    record(ctx, Subject("rollout", rollout.rollout_id, rollout.name), action, f"Rollout of {rollout.name} {change}")
    shown = {"rollout_id": rollout.rollout_id, "status": rollout.status, "wave": rollout.wave}
    release = rollout.release.model_dump(include={"type", "slug", "version"})
    emit(ctx, f"rollout.{change}", shown | release, Audience(rollout.user_id))


def start(ctx: Context, rollout: Rollout) -> None:
    _require(ctx, rollout, "started", Status.PLANNED)
    _move(ctx, rollout, Status.RUNNING, "started")


def pause(ctx: Context, rollout: Rollout) -> None:
    _require(ctx, rollout, "paused", Status.RUNNING)
    _move(ctx, rollout, Status.PAUSED, "paused")


@subscriber
def pause_after_a_restore(ctx: Context, _: SealingBackup) -> None:
    """The schedule's own wait for `siteops resume`."""
    by_hand = Rollout.origin != Origin.SCHEDULE
    ctx.db.execute(update(Rollout).where(by_hand).filter_by(status=Status.RUNNING).values(status=Status.PAUSED))


def resume(ctx: Context, rollout: Rollout) -> None:
    _require(ctx, rollout, "resumed", Status.PAUSED, Status.HALTED)
    if rollout.status is Status.HALTED:
        holds = holds_on(ctx, rollout.release)
        pending = (Target.rollout_id == rollout.rollout_id) & (Target.status == TargetStatus.PENDING)
        for site in ctx.db.scalars(select(Site).join(Environment).join(Target).where(pending)):
            if reason := why_held(holds, site, rollout.version):
                raise Conflict(f"{reason} Release that first, with DELETE /update-holds/{{id}}.", code="version_held")
        rollout.failures = 0
    _move(ctx, rollout, Status.RUNNING, "resumed")


def skip(ctx: Context, rollout: Rollout) -> None:
    """The fault lay with the sites that failed. They stay as they are, and the next site is tried."""
    _require(ctx, rollout, "continued past its failures", Status.HALTED)
    for hold in holds_on(ctx, rollout.release):
        if hold.reason == _why_held(rollout) and hold.version == rollout.version:
            release_hold(ctx, ctx.locked(hold))
    ctx.db.flush()
    resume(ctx, rollout)


def reopen(ctx: Context, rollout: Rollout) -> None:
    """More sites have joined. That happens all day, and is not announced."""
    rollout.status, rollout.due_at = Status.RUNNING, now()


def cancel(ctx: Context, rollout: Rollout) -> None:
    _require(ctx, rollout, "cancelled", Status.PLANNED, Status.RUNNING, Status.PAUSED, Status.HALTED)
    _move(ctx, rollout, Status.CANCELLED, "cancelled")


def revert(ctx: Context, rollout: Rollout) -> None:
    """Stop it for good, and put back every target that it updated."""
    _require(ctx, rollout, "reverted", *(each for each in Status if each is not Status.PLANNED))
    if not rollout.reverting:
        rollout.reverting = True
        ctx.db.execute(update(Target).where(Target.rollout_id == rollout.rollout_id).values(is_done=False))
        _move(ctx, rollout, Status.CANCELLED, "cancelled")


def complete(ctx: Context, rollout: Rollout, targets: Sequence[Target]) -> None:
    has_updated = any(each.status is TargetStatus.UPDATED for each in targets)
    _move(ctx, rollout, Status.COMPLETED if has_updated else Status.NOTHING_UPDATED, "completed")


def count_failure(ctx: Context, rollout: Rollout) -> None:
    rollout.failures += 1
    if rollout.failures > rollout.max_failures and rollout.status in (Status.RUNNING, Status.PAUSED):
        _halt(ctx, rollout)


def _hold(ctx: Context, rollout: Rollout, version: str, owner: Caller) -> str:
    """Returns where. Whoever can break a site could otherwise keep a security fix from sites that are not theirs."""
    if owner.has_all_sites or not (owner.is_staff or owner.limits.sites):
        place_hold(ctx, owner, rollout.release, version, _why_held(rollout))
        return "the whole fleet" if owner.has_all_sites else "your sites"
    accounts = select(func.coalesce(Site.customer_id, Site.account_id)).select_from(Site).join(Environment).join(Target)
    own = ctx.db.scalars(accounts.where(Target.rollout_id == rollout.rollout_id).distinct()).all()
    hold_for(ctx, own, rollout.release, version, _why_held(rollout))
    return "the accounts of the rollout's sites"


def _halt(ctx: Context, rollout: Rollout) -> None:
    owner, targets = caller_of(ctx, rollout.user_id), rollout_record(ctx, rollout).targets
    wrong = [each for each in targets if each.status in _WENT_WRONG]
    paragraphs = [f"Rollout {rollout.rollout_id} stopped in wave {rollout.wave}."]
    tried = select(Target.target_id).where(Target.rollout_id == rollout.rollout_id, Target.update_id.is_not(None))
    # A package that could not be had says nothing against the release, which may be an urgent one.
    if rollout.version and ctx.db.scalar(tried.where(Target.status.in_(_WENT_WRONG)).limit(1)):
        scope = _hold(ctx, rollout, rollout.version, within_sites(owner, rollout.sites_limit))
        paragraphs.append(f"The version is on hold for {scope}: no update installs it until the hold is released.")
    if fixes := _fixes(ctx, rollout):
        paragraphs.append(f"It is a security fix, and the other sites stay open to: {'; '.join(fixes[:10])}.")
    paragraphs.append('If the fault lies with the site, choose "Skip and go on" on the rollout\'s page.')
    mail = Mail(
        f"{'Urgent: security fix held. ' if fixes else ''}Rollout of {rollout.name} halted",
        paragraphs,
        button=Button("Open the rollout", f"{public_url(ctx)}/#/rollouts/{rollout.rollout_id}"),
        facts={
            status.replace("_", " ").capitalize(): sum(each.status is status for each in targets)
            for status in TargetStatus
        },
        bullets=[
            f"{each.name} ({each.environment}), {each.status.replace('_', ' ')}. {each.reason} "
            f"{database_note(each.database_changed, each.backup_id)}".rstrip()
            for each in wrong[:MOST_LISTED]
        ],
    )
    if owner.is_admin:
        alert_operator(ctx, mail)
    else:
        send_mail(ctx, ctx.db.scalars(select(User.email).where(User.user_id == rollout.user_id)).all(), mail)
    _move(ctx, rollout, Status.HALTED, "halted")


def _why_held(rollout: Rollout) -> str:
    return f"Rollout {rollout.rollout_id} halted."


def _fixes(ctx: Context, rollout: Rollout) -> list[str]:
    product = (rollout.type, rollout.slug)
    offered = select(Offer.installed).filter_by(type=rollout.type, slug=rollout.slug, version=rollout.version)
    tried = select(Update.version_before).join(Target).where(Target.rollout_id == rollout.rollout_id)
    installed, advisories = ctx.db.scalars(offered.union(tried)).all(), advisories_on(ctx, [product]).get(product, ())
    return [each.title for each in fixed_by(advisories, installed, rollout.version or "")]


def _require(ctx: Context, rollout: Rollout, done: str, *allowed: Status) -> None:
    if ctx.locked(rollout).status not in allowed:
        raise Conflict(f"A rollout that is {rollout.status} cannot be {done}.", code="invalid_status")


def _move(ctx: Context, rollout: Rollout, status: Status, change: str) -> None:
    rollout.status, rollout.due_at = status, now()
    announce(ctx, rollout, change)
