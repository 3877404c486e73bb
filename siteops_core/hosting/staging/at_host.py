"""A copy that the host makes. It knows nothing of our own plugins, so we see to those over SSH."""

import secrets
import time
from collections.abc import Callable

from sqlalchemy import select

from siteops_core.backups.changing import Change
from siteops_core.backups.settling import Sequel
from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.hosting.connections import host_of
from siteops_core.hosting.models import UNFINISHED, ProviderAction, Status
from siteops_core.hosting.pushing import PushedAtHost, start_push
from siteops_core.hosting.schemas import Started
from siteops_core.hosting.staging.baselines import Baselines, baseline_of
from siteops_core.hosting.staging.own_plugins import read_own_plugins, remove_own_plugins, safeguard
from siteops_core.hosting.staging.replacing import finish_copy, own_options, take_undo_point
from siteops_core.hosting.staging.rewriting import rewrite, verify, verify_front_page
from siteops_core.hosting.staging.surveys import look_at, survey_of
from siteops_core.jobs.models import Job, JobStatus, Task, TaskState
from siteops_core.jobs.operations import operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Failed, Work
from siteops_core.sdk import SiteError, StepFailed
from siteops_core.sites.models import Environment
from siteops_core.wordpress.caches import purge_caches
from siteops_core.wordpress.front_page import FrontPage

COPYING = "copy-environment"
_POLL_SECONDS = 0.5


def copy_at_host(work: Work, change: Change, origin: Environment, destination: Environment, *, force: bool) -> bool:
    """Returns False, having done nothing, if the copy has to be made over SSH."""

    def push(ctx: Context) -> Started:
        sender, receiver = (ctx.db.get_one(Environment, each.environment_id) for each in (origin, destination))
        return start_push(ctx, sender, receiver)

    try:
        source, target = look_at(work, origin), look_at(work, destination)
    except StepFailed as error:
        _require_no_check(work, destination, error, must_check=destination.is_production and not force)
        change.begin_elsewhere("the backup that the host takes before a push, in its own panel")
        follow(work, push)
        change.note("Our own plugins came along, and the site acts as its source does. Repeat this once SSH works.")
        return True
    # A host takes minutes, and overwrites whatever the site is sent in that time.
    if destination.is_production:
        return False
    page, copy_id = FrontPage(work, target.home), secrets.token_hex(8)
    own, foreign = read_own_plugins(target.connection), read_own_plugins(source.connection)
    take_undo_point(change)
    if origin.is_production:
        Baselines(work, origin, target).write(baseline_of(source), None, copy_id)
    change.finish_with(Sequel.of(finish_copy, [(source.home, target.home)]))
    follow(work, push)
    remove_own_plugins(change.steady, foreign, put_back=own)
    rewrite(work, change.steady, options=own_options(target, source, copy_id))
    change.finish()
    arrived = survey_of(change.steady)
    if target.home and arrived.home.partition("//")[2] != target.home.partition("//")[2]:
        raise Failed(f"The host left the site at {arrived.home}, and not at {target.home}.", code="not_verified")
    verify(change.steady, arrived.stored_home)
    verify_front_page(page)
    return True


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
    purge_caches(work)
