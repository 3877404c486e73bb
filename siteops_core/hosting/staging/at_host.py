"""A copy that the host makes. It knows nothing of newer data or of our own plugins, so we see to those over SSH."""

import time
from collections.abc import Callable
from dataclasses import replace

from sqlalchemy import select

from siteops_core.backups.undoing import Change
from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.hosting.connections import host_of
from siteops_core.hosting.models import UNFINISHED, ProviderAction, Status
from siteops_core.hosting.pushing import PushedAtHost, start_push
from siteops_core.hosting.schemas import Started
from siteops_core.hosting.staging.newer_data import refuse_to_lose_data, shared_past
from siteops_core.hosting.staging.own_plugins import read_own_plugins, remove_own_plugins, safeguard
from siteops_core.hosting.staging.replacing import own_options, undoable_change
from siteops_core.hosting.staging.rewriting import front_page, rewrite, verify, verify_front_page
from siteops_core.hosting.staging.surveys import look_at, survey_of
from siteops_core.jobs.models import Job, JobStatus, Task, TaskState
from siteops_core.jobs.operations import operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Failed, Work
from siteops_core.sdk import SiteError, StepFailed
from siteops_core.sites.models import Environment

COPYING = "copy-environment"
_POLL_SECONDS = 0.5


def copy_at_host(work: Work, origin: Environment, destination: Environment, *, force: bool) -> None:
    def push(ctx: Context) -> Started:
        sender, receiver = (ctx.db.get_one(Environment, each.environment_id) for each in (origin, destination))
        return start_push(ctx, sender, receiver)

    must_check = destination.is_production and not force
    try:
        source, target = look_at(work, origin), look_at(work, destination)
    except StepFailed as error:
        _require_no_check(work, destination, error, must_check=must_check)
        Change(work, "the backup that the host takes before a push, in its own panel").begin()
        follow(work, push)
        work.say("Our own plugins came along, and mail and indexing are as in the source. Repeat this once SSH works.")
        return
    marks = shared_past(source, target)
    if must_check:
        refuse_to_lose_data(target, source.connection, None, marks)
    worked_before = bool(target.home) and not front_page(work, target.home).problem
    own, foreign = read_own_plugins(target.connection), read_own_plugins(source.connection)
    change = undoable_change(work)
    if must_check:  # A backup can take long enough for an order to arrive.
        refuse_to_lose_data(target, source.connection, None, marks)
    work.stop_if_cancelled()
    change.begin()
    follow(work, push)
    steady = work.connect(destination.environment_id, cancellable=False)
    remove_own_plugins(steady, foreign, put_back=own)
    rewrite(work, steady, options=own_options(target, source))
    safeguard(work, replace(target, connection=steady))
    arrived = survey_of(steady)
    if target.home and arrived.home.partition("//")[2] != target.home.partition("//")[2]:
        raise Failed(f"The host left the site at {arrived.home}, and not at {target.home}.", code="not_verified")
    verify(steady, arrived.stored_home)
    verify_front_page(work, arrived.home, worked_before=worked_before)


def follow(work: Work, start: Callable[[Context], Started]) -> None:
    """Start a provider action and wait for its end. A host cannot be stopped, so a cancel is no reason to let go."""
    with work.installation.calling_out(work.caller) as ctx:
        started = start(ctx)
    work.say(f"The host is at work: provider action {started.provider_action_id}.")
    while True:
        with work.reading() as ctx:
            action = ctx.db.get(ProviderAction, started.provider_action_id)
            if action is None:
                raise Failed("The provider connection was deleted. Look in the host's panel for how the push ended.")
            if action.status is Status.FAILED:
                raise Failed(action.message, code="provider_error")
            if action.status not in UNFINISHED:
                return
            work.show_progress(step=action.message)
            job = ctx.db.get_one(Job, work.task.job_id)
            if job.status is JobStatus.STARTED:  # Then it is the worker that stops. The action outlives it.
                work.stop_if_cancelled()
        time.sleep(_POLL_SECONDS)


def _require_no_check(work: Work, target: Environment, error: SiteError, *, must_check: bool) -> None:
    if must_check:
        unknown = f"Could not check {target.label} for newer data, so nothing was changed. {error}"
        raise Failed(f"{unknown} To push without the check, send force: true.", code="not_checked")
    with work.reading() as ctx:
        if not host_of(ctx, ctx.db.get_one(Environment, target.environment_id).site).driver.can("back_up"):
            raise Failed(f"No undo point could be taken, so nothing was changed. {error}", code="no_undo_point")
    work.say(f"Going on without SSH. {error}")


@subscriber
def tidy_after_host(ctx: Context, pushed: PushedAtHost) -> None:
    """For a push that no copy of ours is waiting for."""
    on_target = (Task.environment_id == pushed.target.environment_id) & (Task.state == TaskState.RUNNING)
    if not ctx.db.scalar(select(Task.task_id).join(Job).where(on_target, Job.operation == COPYING)):
        start_job(ctx, tidy_copy, pushed.source.environment_id, [pushed.target])


@operation("tidy-copy", repeatable=True)
def tidy_copy(work: Work, source_id: int) -> None:
    target = look_at(work, work.environment)
    remove_own_plugins(target.connection, read_own_plugins(work.connect(source_id)), put_back={})
    safeguard(work, target)
