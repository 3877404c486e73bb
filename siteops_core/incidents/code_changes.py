"""Code that changed with no job and no new version behind it."""

from collections.abc import Iterator
from datetime import timedelta

from sqlalchemy import ForeignKey, func, select
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.backups.quicksaves.models import Quicksave
from siteops_core.backups.quicksaves.taking import CodeChanged
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.base.tables import Record
from siteops_core.incidents.changes import by_component, changing_tasks
from siteops_core.jobs.models import Job, Task
from siteops_core.organization.alerts.kinds import Finding, condition
from siteops_core.organization.alerts.models import Urgency
from siteops_core.sites.findings import found_at, looked_at
from siteops_core.sites.models import Environment

SHOWN_FOR = timedelta(days=30)
MOST_PATHS = 100
EXPLAIN_NOTHING = ("scheduled-updates", "update-wp", "rollout-check", "renew-certificate")
"""Routine jobs that change no code, or only by a new version. Else a nightly update would hide every edit."""


class UnexplainedChange(Record):
    __tablename__ = "unexplained_changes"

    quicksave_id: Mapped[int] = mapped_column(
        ForeignKey("quicksaves.quicksave_id", ondelete="CASCADE"), primary_key=True, autoincrement=False
    )
    paths: Mapped[list[str]]


@subscriber
def note_unexplained_change(ctx: Context, event: CodeChanged) -> None:
    environment = ctx.db.get_one(Environment, event.after.environment_id)
    looks = select(func.max(Task.finished_at)).join(Job).where(Job.operation == "quicksave", Task.ok)
    last_look = ctx.db.scalar(looks.where(Task.environment_id == environment.environment_id))
    tasks = changing_tasks(ctx, environment, max(event.before.created_at, last_look or event.before.created_at))
    if any(operation not in EXPLAIN_NOTHING for _, operation, _ in tasks):
        return
    before, after = _versions(event.before), _versions(event.after)
    grouped = by_component([path for path in event.paths if path.endswith((".php", ".js", ".htaccess", ".user.ini"))])
    is_same_version = (each for each in grouped if before.get(each) == after.get(each))
    if paths := [path for each in is_same_version for path in grouped[each]]:
        ctx.db.flush()
        ctx.db.add(UnexplainedChange(quicksave_id=event.after.quicksave_id, paths=paths[:MOST_PATHS]))


def _versions(quicksave: Quicksave) -> dict[str, str]:
    """A must-use plugin has no installer, so its version explains nothing."""
    listed = (each for each in (*quicksave.plugins, *quicksave.themes) if not each["path"].startswith("mu-plugins/"))
    return {"core": quicksave.core} | {each["path"]: each["version"] for each in listed}


@condition("code_change", "Code changed outside SiteOps", Urgency.MEDIUM, is_event=True, mails_itself=True)
def unexplained_changes(ctx: Context, environment_id: int | None) -> Iterator[Finding]:
    changes = looked_at(environment_id, Quicksave.hash, Quicksave.created_at, UnexplainedChange.paths)
    for row in ctx.db.execute(
        changes.join(Quicksave).join(UnexplainedChange).where(Quicksave.created_at > now() - SHOWN_FOR)
    ):
        summary = f"With no job and no new version behind it: {', '.join(list(by_component(row.paths))[:5])}"
        yield found_at(row, summary, key=row.hash, at=row.created_at, evidence=row.paths)
