"""Provider actions: chains of steps that workers advance, and that outlive any process."""

from datetime import timedelta

import structlog
from pydantic import Field
from sqlalchemy import delete, select, update

from siteops_core.base.caller import Right
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.copying import SealingBackup
from siteops_core.base.deferring import deferred
from siteops_core.base.errors import Conflict, Problem
from siteops_core.base.events import subscriber
from siteops_core.base.installation import Installation
from siteops_core.base.leases import Lease
from siteops_core.base.mail import Mail, send_mail
from siteops_core.base.recurring import recurring
from siteops_core.base.settings import SettingsGroup
from siteops_core.hosting.models import UNFINISHED, ProviderAction, Status
from siteops_core.hosting.schemas import Started
from siteops_core.hosting.steps import MOST_MISSES, LeaseLost, NotYet, Step, Turn
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record
from siteops_core.organization.users.identity import caller_of
from siteops_core.organization.users.models import User
from siteops_core.sdk import OutcomeUnknown, ProviderError, RateLimited, Stage, VendorUnavailable
from siteops_core.sites.models import Site

log = structlog.get_logger()
LONGEST_ACTION = timedelta(hours=12)
KEPT_FOR = timedelta(days=30)
PASSING = (NotYet, RateLimited, VendorUnavailable, OutcomeUnknown)


class HostingSettings(SettingsGroup):
    """Hosting providers"""

    provider_poll_seconds: float = Field(default=10, gt=0, le=3600)
    """How often a worker asks a host about an operation that is under way."""


def begin(ctx: Context, action: ProviderAction, message: str) -> Started:
    """Store the action and take its first step, so that the caller hears of a refusal. It commits."""
    ctx.take_write_lock()
    if action.occupies and ctx.db.scalar(select(ProviderAction.name).filter_by(occupies=action.occupies)):
        raise Conflict(f"{action.provider} is still at work on {action.name}. Wait for that.", code="action_running")
    action.user_id, action.message, action.due_at = ctx.caller.user_id or 0, message, now()
    ctx.db.add(action)
    ctx.db.flush()
    action_id = action.provider_action_id
    with Lease(ctx.installation, advance_when_due.name, action_id) as lease:
        lease.take(ctx)
        ctx.call_out()
        if failure := _advance(lease, action_id, is_awaited=True):
            raise failure
    ctx.db.refresh(action)
    return Started(operation_id=action.provider_key, message=action.message, provider_action_id=action_id)


@deferred("provider-action", ProviderAction.due_at, by=ProviderAction.provider_action_id)
def advance_when_due(lease: Lease, action_id: int) -> None:
    _advance(lease, action_id)


def advance(installation: Installation, action_id: int, *, only: Status | None = None) -> None:
    """Before it is due, unless another process is at it."""
    with Lease(installation, advance_when_due.name, action_id) as lease:
        if lease.take_now():
            _advance(lease, action_id, only=only)


def _advance(lease: Lease, action_id: int, *, only: Status | None = None, is_awaited: bool = False) -> Exception | None:
    """Poll a started action, or take a waiting one's next step.

    A failure is returned, and unless the turn `is_awaited` by whoever began the action, it is mailed to them.
    """
    with lease.installation.calling_out() as ctx:
        action = ctx.db.get(ProviderAction, action_id)
        if action is None or action.status not in ([only] if only else UNFINISHED):
            return None
        ctx.caller = caller_of(ctx, action.user_id)
        try:
            return _take_turn(Turn(ctx, action, lease), is_awaited)
        except LeaseLost:
            ctx.db.rollback()
            return None


def _take_turn(turn: Turn, is_awaited: bool) -> Exception | None:
    is_polling = turn.action.status is Status.STARTED
    try:
        if now() - turn.action.created_at > LONGEST_ACTION:
            raise Conflict(f"It was given up after {LONGEST_ACTION.seconds // 3600} hours. {turn.action.message}")
        (_poll if is_polling else _run_step)(turn)
    except LeaseLost:
        raise
    except Exception as error:
        turn.ctx.db.rollback()
        # The vendor works on whether or not we can ask, so no fault in asking ends a started action.
        if isinstance(error, PASSING) or (is_polling and isinstance(error, ProviderError)):
            turn.held().message = str(error)
            _release(turn, max(_pause(turn), min(getattr(error, "retry_after", None) or 0, 3600)))
            return None
        if not isinstance(error, Problem | ProviderError):
            log.exception("a provider action failed unexpectedly", provider_action_id=turn.action.provider_action_id)
            error = Problem(f"Something went wrong in the {turn.action.provider} driver or here. The log has it.")
        _fail(turn, str(error))
        if not is_awaited:
            _mail_failure(turn.ctx, turn.action)
        return error
    return None


def _poll(turn: Turn) -> None:
    progress = turn.driver.progress(turn.action.provider_key)
    action = turn.held()
    if progress.stage is Stage.DONE:
        action.status, action.misses = Status.WAITING if action.steps else Status.DONE, 0
    elif progress.stage is Stage.RUNNING:
        action.misses = 0
    elif action.misses + 1 < MOST_MISSES:
        action.misses += 1
    else:
        reason = progress.message or f"The operation is {progress.stage}."
        raise Problem(f"{action.provider}: {reason}", code="provider_error", status=502)
    action.message = progress.message or action.message
    _release(turn, _pause(turn) if action.status is Status.STARTED else 0)


def _run_step(turn: Turn) -> None:
    name = turn.action.steps[0]
    declared = turn.ctx.installation.declared.find(Step, name.partition(":")[0])
    if declared is None:
        raise NotYet(f"This process does not know the step {name}. Upgrade it.")
    operation_id = declared.run(turn)
    action = turn.held()
    action.step, action.steps, action.maybe_sent, action.misses = name.rpartition(":")[2], action.steps[1:], False, 0
    action.provider_key = operation_id or action.provider_key
    action.status = Status.STARTED if operation_id else Status.WAITING if action.steps else Status.DONE
    _release(turn, _pause(turn) if operation_id else 0)


def _fail(turn: Turn, reason: str) -> None:
    action = turn.held()
    action.status, action.message = Status.FAILED, reason
    site = turn.ctx.db.get(Site, action.site_id or 0)
    subject = site.subject if site else Subject("site", None, action.name, Right.SITES, action.plan.get("account_id"))
    record(turn.ctx, subject, Action.FAILED, f"{action.command} failed for {action.name}: {reason}")
    _release(turn, 0)


def _mail_failure(ctx: Context, action: ProviderAction) -> None:
    if user := ctx.db.get(User, action.user_id):
        said = [action.message, f"What was already made at {action.provider} stays."]
        send_mail(ctx, [user.email], Mail(f"{action.command} failed for {action.name}", said))


def _release(turn: Turn, seconds: float) -> None:
    action = turn.action
    action.due_at = now() + timedelta(seconds=seconds)
    if action.status not in UNFINISHED:
        action.due_at = action.occupies = None
    if action.status is Status.DONE:
        action.message = "Done."


def _pause(turn: Turn) -> float:
    return turn.ctx.installation.configured(HostingSettings).provider_poll_seconds


@recurring("prune-provider-actions", every=timedelta(days=1))
def prune_actions(installation: Installation) -> None:
    """Forget provider actions that ended more than 30 days ago."""
    with installation.writing() as ctx:
        is_old = ProviderAction.updated_at < now() - KEPT_FOR
        ctx.db.execute(delete(ProviderAction).where(ProviderAction.status.not_in(UNFINISHED), is_old))


@subscriber
def give_up_after_a_restore(ctx: Context, _: SealingBackup) -> None:
    said = "SiteOps was restored from a backup that was taken while this was under way. See at the host how it ended."
    ended = {"status": Status.FAILED, "message": said, "due_at": None, "occupies": None}
    ctx.db.execute(update(ProviderAction).where(ProviderAction.status.in_(UNFINISHED)).values(ended))
