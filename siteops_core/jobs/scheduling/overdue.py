"""Tells the operator of scheduled work that has stopped succeeding."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta

from sqlalchemy import ColumnElement, func, select

from siteops_core.base.checks import Unwell, check
from siteops_core.base.clock import as_text, now
from siteops_core.base.context import Context
from siteops_core.base.installation import Installation
from siteops_core.base.mail import Mail
from siteops_core.base.recurring import recurring
from siteops_core.jobs.scheduling.models import Turn
from siteops_core.jobs.scheduling.pausing import AFTER_A_RESTORE, is_paused, is_paused_by_restore
from siteops_core.jobs.scheduling.schedules import DAY, HOUR, Schedule
from siteops_core.jobs.scheduling.settings import ScheduleSettings
from siteops_core.organization.alerts.kinds import Finding, condition
from siteops_core.organization.alerts.models import Alert, Urgency
from siteops_core.organization.alerts.raising import take_news
from siteops_core.organization.users.operator import alert_operator
from siteops_core.sites.findings import found_at, looked_at

MOST_LISTED = 50


def is_overdue(ctx: Context) -> ColumnElement[bool]:
    paused = is_paused(ctx)
    running = [each.name for each in ctx.installation.declared.all(Schedule) if not (paused and each.changes_sites)]
    grace = timedelta(hours=ctx.installation.configured(ScheduleSettings).overdue_hours)
    return Turn.schedule.in_(running) & (Turn.owed_since < now() - grace)


@condition("overdue", "Scheduled work is overdue", Urgency.MEDIUM)
def overdue_work(ctx: Context, environment_id: int | None) -> Iterator[Finding]:
    late = looked_at(environment_id, Turn.schedule, Turn.succeeded_at, Turn.error).join(Turn).where(is_overdue(ctx))
    for row in ctx.db.execute(late):
        summary = f"{row.schedule}: {row.error or 'No worker has finished it.'}"
        yield found_at(row, summary, key=row.schedule, at=row.succeeded_at, marks=[row.schedule], group=row.schedule)


@recurring("alert-overdue-work", every=HOUR)
def alert_overdue_work(installation: Installation) -> None:
    """Mail the operator about scheduled work that has become overdue."""
    with installation.writing() as ctx:
        # Turns are spread over the day, so one fault would otherwise bring a mail each hour.
        lately = select(Alert.group).filter_by(kind="overdue", cleared_at=None).where(Alert.mailed_at > now() - DAY)
        if not (news := [alert for alert, _ in take_news(ctx, overdue_work, waiting=set(ctx.db.scalars(lately)))]):
            return
        counts = ", ".join(f"{name} ({count})" for name, count in sorted(Counter(each.group for each in news).items()))
        bullets = [
            f"{each.group} on {each.label}, last success {as_text(each.at) + ' UTC' if each.at else 'never'}"
            + each.summary.removeprefix(each.group)
            for each in news[:MOST_LISTED]
        ]
        advice = "`siteops schedule show NAME` lists every environment. Each is reported once, until it next succeeds."
        alert_operator(ctx, Mail(f"Scheduled work is overdue: {counts}", [advice], bullets=bullets))


@check("schedules")
def check_schedules(installation: Installation) -> str:
    with installation.reading() as ctx:
        if is_paused_by_restore(ctx):
            raise Unwell(f"this database was restored from a backup. {AFTER_A_RESTORE}")
        if counts := _counts(ctx, is_overdue(ctx)):
            raise Unwell(f"work is overdue: {counts}. `siteops schedule show NAME` says where and why.")
        return "changes to sites are paused until `siteops resume`." if is_paused(ctx) else "nothing is overdue."


def _counts(ctx: Context, chosen: ColumnElement[bool]) -> str:
    rows = ctx.db.execute(select(Turn.schedule, func.count()).where(chosen).group_by(Turn.schedule))
    return ", ".join(f"{name} ({count})" for name, count in sorted(rows))
