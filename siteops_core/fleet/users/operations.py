"""One site's part in looking up or changing a user."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field
from sqlalchemy import select

from siteops_core.backups.places import BACKUP
from siteops_core.backups.taking import take_undo_point
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.fleet.reporting import note_if_stale, record_failure, record_outcome
from siteops_core.fleet.users.index import folded
from siteops_core.fleet.users.models import SiteUser
from siteops_core.fleet.users.schemas import AffectedUser, Deed, UserOrder, UserReport
from siteops_core.jobs.claims import TaskEnding
from siteops_core.jobs.models import Lane, Task
from siteops_core.jobs.operations import CHANGING, operation
from siteops_core.jobs.work import Failed, Work
from siteops_core.organization.activity.models import Action
from siteops_core.sdk import Step, StepFailed
from siteops_core.security.admin_sessions.expecting import expect_accounts, settle_expected
from siteops_core.wordpress.caches import purge_caches
from siteops_core.wordpress.inventory.operations import sync_environment
from siteops_core.wordpress.inventory.readings import TAKEOVER_CAPABILITIES
from siteops_core.wordpress.php import Boot, WordPressNotFound, run_php
from siteops_core.wordpress.results import checked

_REMOTE = Path(__file__).parent / "remote"
_SHARED = [_REMOTE / "accounts.php"]
NOT_MAILED = "not_mailed"
_DONE = {
    Deed.ADD: ("Added the WordPress user {users} as {role}", Action.CREATED),
    Deed.REMOVE: ("Removed the WordPress user {users}", Action.DELETED),
    Deed.SET_ROLE: ("Gave the WordPress user {users} the role {role}", Action.UPDATED),
    Deed.RESET_PASSWORD: ("Reset the password of the WordPress user {users}", Action.UPDATED),
    Deed.END_SESSIONS: ("Ended the sessions of the WordPress user {users}", Action.UPDATED),
}


class _Found(BaseModel):
    users: Annotated[list[AffectedUser], Field(max_length=100)]
    new_login: Annotated[str, Field(max_length=100)] = ""
    is_done: bool = False
    role_can_take_over: bool = False

    @property
    def logins(self) -> list[str]:
        return [each.user_login for each in self.users] or [self.new_login]


class _Changed(BaseModel):
    mail_failed: bool
    notes: Annotated[list[Annotated[str, Field(max_length=2000)]], Field(max_length=100)]


@operation("look-up-user", lane=Lane.COMMAND, locks=(), repeatable=True, reports=True)
def look_up_user(work: Work, order: UserOrder) -> UserReport:
    users = _find(work, order).users
    for each in users:
        work.say(f"{each.user_login} <{each.user_email}>: {each.roles or 'no role'}")
    return UserReport(status="unchanged", users=users) if users else _absent(work, order)


@operation("change-user", lane=Lane.COMMAND, repeatable=True, reports=True)
def change_user(work: Work, order: UserOrder) -> UserReport:
    began, found = now(), _find(work, order, check=True)
    if not found.users and order.deed is not Deed.ADD:
        if _is_indexed(work, order.user):
            sync_environment(work, None)
        return _absent(work, order)
    if found.is_done:
        work.say(f"Nothing to do: {', '.join(found.logins)} has the role {order.role} already.")
        return UserReport(status="unchanged", users=found.users)
    backup_id = take_undo_point(work, salvage=True) if order.deed is Deed.REMOVE else None
    with _expecting(work, found.logins if found.role_can_take_over else []):
        changed = _change(work, order.model_copy(update={"login": found.new_login}))
        notes, after = changed.notes, _find(work, order)
        if (order.deed is Deed.REMOVE and after.users) or (order.role and not after.is_done):
            raise Failed("WordPress reported success, but the user is not as asked. A plugin may have stepped in.")
        said, action = _DONE[order.deed]
        record_outcome(work, action, said.format(users=", ".join(found.logins), role=order.role))
        if order.deed is Deed.REMOVE:
            notes += purge_caches(work)
        if order.deed is Deed.REMOVE or order.role:
            with suppress(StepFailed):
                sync_environment(work, None)
            notes += note_if_stale(work, began)
    if changed.mail_failed:
        said = "The change was made, but the site could not mail the link to choose a password."
        raise Failed(f"{said} Mend its mail and reset the password again, or set one yourself.", code=NOT_MAILED)
    return UserReport(status="changed", users=found.users or after.users, backup_id=backup_id, notes=notes)


@operation("remove-user", lane=Lane.COMMAND, locks=(CHANGING, BACKUP), repeatable=True, reports=True)
def remove_user(work: Work, order: UserOrder) -> UserReport:
    return change_user(work, order)


OPERATIONS = dict.fromkeys(Deed, change_user) | {Deed.LOOK_UP: look_up_user, Deed.REMOVE: remove_user}


def _arguments(order: UserOrder) -> dict[str, object]:
    return order.model_dump() | {"takeover": TAKEOVER_CAPABILITIES}


def _find(work: Work, order: UserOrder, *, check: bool = False) -> _Found:
    """With `check`, it raises whatever would refuse the change."""
    arguments = _arguments(order) | {"check": check, "password": None}
    try:
        return checked(_Found, run_php(work.connection, _REMOTE / "find.php", arguments, includes=_SHARED))
    except WordPressNotFound:
        # A place that a sync found to be a plain site has no users. One that held WordPress has lost it.
        if order.deed is Deed.ADD or work.environment.core or not work.environment.synced_at:
            raise
        return _Found(users=[])


def _change(work: Work, order: UserOrder) -> _Changed:
    """With the plugins, so that their hooks run. A site that one of them crashes must not keep a departed user."""
    notes = []
    try:
        answer = run_php(work.connection, _REMOTE / "change.php", _arguments(order), boot=Boot.FULL, includes=_SHARED)
    except StepFailed as failure:
        if failure.step not in (Step.WORDPRESS, Step.PHP):
            raise
        notes.append(f"The site's plugins had no part in this, as they fail: {failure.reason}")
        answer = run_php(work.connection, _REMOTE / "change.php", _arguments(order), includes=_SHARED)
    changed = checked(_Changed, answer)
    changed.notes[:0] = notes
    for note in changed.notes:
        work.say(note)
    return changed


@contextmanager
def _expecting(work: Work, logins: list[str]) -> Iterator[None]:
    environment_id = work.environment.environment_id
    with work.writing() as ctx:
        expect_accounts(ctx, environment_id, logins)
    try:
        yield
    finally:
        with work.writing() as ctx:
            settle_expected(ctx, environment_id)


def _absent(work: Work, order: UserOrder) -> UserReport:
    work.say(f"The site has no user {order.user}.")
    return UserReport(status="absent", users=[])


def _is_indexed(work: Work, user: str) -> bool:
    with work.reading() as ctx:
        own = select(SiteUser.login, SiteUser.email).filter_by(environment_id=work.environment.environment_id)
        return any(folded(user) in map(folded, row) for row in ctx.db.execute(own))


@subscriber
def report_failures(ctx: Context, event: TaskEnding) -> None:
    """A misspelt name must not read as "removed everywhere"."""
    task, job = event.task, event.task.job
    if job.operation not in (change_user.name, remove_user.name) or task.started_at is None:
        return
    order = UserOrder.model_validate(job.arguments)
    if not task.ok:
        deed = "mail" if task.error_code == NOT_MAILED else order.deed
        record_failure(ctx, task, f"{deed} the WordPress user {order.user}")
    elif not job.remaining:
        results = ctx.db.scalars(select(Task.result).filter_by(job_id=job.job_id))
        if all(each and each["status"] == "absent" for each in results):
            task.ok, task.exit_code, task.error_code = False, None, "unknown_user"
            task.error = f"None of the chosen sites has a user {order.user}, so nothing was changed."
