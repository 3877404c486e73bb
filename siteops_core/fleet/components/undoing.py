"""Putting a change back. One that its task left open is put back by jobs of its own, until one succeeds."""

from contextlib import suppress

from sqlalchemy import delete, select

from siteops_core.backups.quicksaves import rollbacks
from siteops_core.backups.quicksaves.history import find_quicksave
from siteops_core.backups.quicksaves.taking import save_and_sync, take_quicksave
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.copying import SealingBackup
from siteops_core.base.deferring import deferred
from siteops_core.base.events import subscriber
from siteops_core.base.leases import Lease
from siteops_core.base.mail import Mail
from siteops_core.fleet.components import switching
from siteops_core.fleet.components.models import OpenChange
from siteops_core.fleet.components.switching import Standing, standing_of
from siteops_core.fleet.reporting import record_outcome
from siteops_core.jobs.claims import TaskEnding
from siteops_core.jobs.models import Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.work import Work
from siteops_core.organization.activity.models import Action
from siteops_core.sites.models import Environment, SiteStatus
from siteops_core.updates.health import let_settle
from siteops_core.updates.rescuing import KEEPS_TRYING, start_rescue
from siteops_core.updates.schemas import Component
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.php import ScriptFailed


def put_back(work: Work, change: OpenChange) -> None:
    """A plugin's hooks run where they can, since they also add and remove drop-ins, cron events and rewrite rules."""
    connection, was = work.connection, Standing.model_validate(change.standing)
    component = Component.model_construct(type=change.type, slug=change.slug)
    is_plugin, is_active = change.type is ComponentType.PLUGIN, standing_of(connection, component).is_active
    if is_plugin and is_active and not was.is_active:
        switching.deactivate(connection, component)
    if change.path:
        with work.reading() as ctx:
            quicksave = find_quicksave(ctx, change.environment_id, change.quicksave)
        rollbacks.put_back(work, connection, quicksave, change.path)
    if is_plugin and was.is_on_main_site and not is_active:
        with suppress(ScriptFailed):
            switching.activate(connection, component, network=bool(was.on_network))
    switching.restore(connection, component, was)
    let_settle(work)
    close(work, change)


def close(work: Work, change: OpenChange) -> None:
    with work.writing() as ctx:
        ctx.db.execute(delete(OpenChange).filter_by(change_id=change.change_id))


def put_back_open_changes(work: Work) -> None:
    """The operation must hold the `CHANGING` lock."""
    with work.reading() as ctx:
        left = ctx.db.scalars(select(OpenChange).filter_by(environment_id=work.environment.environment_id)).all()
    for change in left:
        take_quicksave(work, even_if_broken=True)  # Someone may have begun to mend the site by hand.
        put_back(work, change)
        record_outcome(work, Action.RESTORED, f"Put back an unfinished change to the {change.type} {change.slug}")


@operation("put-back-component", lane=Lane.COMMAND, repeatable=True)
def rescue(work: Work, _: None) -> None:
    put_back_open_changes(work)
    save_and_sync(work)


@deferred("put-back-component", OpenChange.rescue_at, by=OpenChange.change_id)
def try_rescue(lease: Lease, change_id: int) -> None:
    with lease.installation.writing() as ctx:
        if (left := ctx.db.get(OpenChange, change_id, with_for_update=True)) is None:
            return
        environment = ctx.db.get_one(Environment, left.environment_id)
        if environment.site.status is not SiteStatus.ACTIVE:
            ctx.db.delete(left)
            return
        subject = f"A change to the {left.type} {left.slug} on {environment.label} broke off"
        start_rescue(ctx, rescue, left, environment, Mail(subject, [_what_is_left(left)]))


@subscriber
def hand_over_what_is_left(ctx: Context, event: TaskEnding) -> None:
    task = event.task
    for left in () if task.ok else ctx.db.scalars(select(OpenChange).filter_by(task_id=task.task_id)).all():
        left.rescue_at = now()
        task.error = f"{task.error} {_what_is_left(left)}"


@subscriber
def put_nothing_back_after_a_restore(ctx: Context, _: SealingBackup) -> None:
    ctx.db.execute(delete(OpenChange))


def _what_is_left(left: OpenChange) -> str:
    return f"The site may be partly changed. Backup {left.backup_id} is from before. {KEEPS_TRYING}"
