"""Tells the operator of scheduled work that has stopped succeeding."""

from datetime import timedelta

from sqlalchemy import ColumnElement, func, select, update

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
from siteops_core.organization.users.operator import alert_operator
from siteops_core.sites.models import Environment, Site

MOST_LISTED = 50


def is_overdue(ctx: Context) -> ColumnElement[bool]:
    paused = is_paused(ctx)
    running = [each.name for each in ctx.installation.declared.all(Schedule) if not (paused and each.changes_sites)]
    grace = timedelta(hours=ctx.installation.configured(ScheduleSettings).overdue_hours)
    return Turn.schedule.in_(running) & (Turn.owed_since < now() - grace)


@recurring("alert-overdue-work", every=HOUR)
def alert_overdue_work(installation: Installation) -> None:
    """Mail the operator about scheduled work that has become overdue."""
    with installation.reading() as ctx:
        # Turns are spread over the day, so one fault would otherwise bring a mail each hour.
        told_lately = ctx.db.scalars(select(Turn.schedule).where(Turn.alerted_at > now() - DAY).distinct()).all()
        is_news = is_overdue(ctx) & Turn.alerted_at.is_(None) & Turn.schedule.not_in(told_lately)
        if not (counts := _counts(ctx, is_news)):
            return
        late = select(Turn, Site.name, Environment.environment).select_from(Turn).join(Environment).join(Site)
        bullets = [
            f"{turn.schedule} on {name} ({environment}), last success "
            f"{as_text(turn.succeeded_at) + ' UTC' if turn.succeeded_at else 'never'}: "
            f"{turn.error or 'No worker has finished it.'}"
            for turn, name, environment in ctx.db.execute(
                late.where(is_news).order_by(Turn.owed_since).limit(MOST_LISTED)
            )
        ]
    advice = "`siteops schedule show NAME` lists every environment. Each is reported once, until it next succeeds."
    with installation.writing() as ctx:
        ctx.db.execute(update(Turn).where(is_news).values(alerted_at=now()))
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
