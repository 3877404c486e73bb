"""Sends the scheduled reports that are due."""

from datetime import timedelta

from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden
from siteops_core.base.installation import Installation
from siteops_core.base.mail import Mail, send_mail
from siteops_core.base.recurring import for_each, recurring
from siteops_core.billing.reports.mailing import as_mail, send_report
from siteops_core.billing.reports.models import ScheduledReport
from siteops_core.billing.reports.report import gather
from siteops_core.billing.reports.scope import Scope, account_scope, sites_within_reach
from siteops_core.organization.users.models import User
from siteops_core.sites.models import Site

WAIT_FOR_TRAFFIC = timedelta(days=1)


@recurring("reports", every=timedelta(minutes=5))
def send_due_reports(installation: Installation) -> None:
    """Send the scheduled reports that are due."""
    with installation.reading() as ctx:
        due = select(ScheduledReport.scheduled_report_id).where(ScheduledReport.next_run <= now())
        ids = ctx.db.scalars(due.order_by(ScheduledReport.scheduled_report_id)).all()
    if failures := for_each(installation, _run, ids):
        raise failures[0]


def _run(ctx: Context, schedule_id: int) -> None:
    schedule, moment = ctx.db.get(ScheduledReport, schedule_id), now()
    if schedule is None or schedule.next_run > moment:
        return
    user, as_read = ctx.db.get_one(User, schedule.user_id), schedule.updated_at
    ctx.caller = user.as_caller
    scope = _scope(ctx, schedule)
    report = gather(ctx, scope, schedule.interval.period_before(moment))
    if report.visitors.may_come_later and moment - schedule.next_run < WAIT_FOR_TRAFFIC:
        return
    mail = as_mail(ctx, report)
    if ctx.locked(schedule).updated_at != as_read:
        return
    schedule.next_run = schedule.interval.next_run(moment)
    if scope.sites:
        send_report(ctx, scope, mail, schedule.recipient)
        schedule.last_run, schedule.last_error = moment, ""
    elif not schedule.last_error:
        schedule.last_error = f"It covers no active site whose reports {user.name} may manage."
        said = f"The {schedule.interval} report to {schedule.recipient} was not sent. {schedule.last_error}"
        send_mail(ctx, [user.email], Mail("A scheduled report was not sent", [said]))


def _scope(ctx: Context, schedule: ScheduledReport) -> Scope:
    """What is left of it for its user today."""
    if schedule.account_id is None:
        return Scope(sites_within_reach(ctx, Right.MANAGE_REPORTS, Site.site_id.in_(schedule.site_ids)))
    try:
        return account_scope(ctx, schedule.account_id, Right.MANAGE_REPORTS)
    except Forbidden:
        return Scope([])
