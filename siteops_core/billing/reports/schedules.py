"""Making, changing and listing scheduled reports."""

from typing import Any

from sqlalchemy import ColumnElement, select, true, update

from siteops_core.base.caller import Right
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, Invalid, NotFound
from siteops_core.base.events import subscriber
from siteops_core.base.paging import on_page
from siteops_core.base.schemas import Done
from siteops_core.base.web.endpoints import Lookup, endpoint, finder
from siteops_core.billing.reports.mailing import admit_recipient
from siteops_core.billing.reports.models import ScheduledReport
from siteops_core.billing.reports.schemas import Schedule, Scheduled, ShownSchedule
from siteops_core.billing.reports.scope import account_scope, site_scope
from siteops_core.organization.accounts.access import holds
from siteops_core.organization.accounts.models import Account
from siteops_core.organization.users.changing import DeletingUser
from siteops_core.organization.users.models import User
from siteops_core.sites.access import reachable
from siteops_core.sites.models import Site


def _is_callers(ctx: Context) -> ColumnElement[bool]:
    return true() if ctx.caller.is_admin else ScheduledReport.user_id == ctx.caller.user_id


@finder("scheduled_report_id")
def find_schedule(ctx: Context, lookup: Lookup) -> ScheduledReport:
    if found := ctx.db.scalar(select(ScheduledReport).filter_by(scheduled_report_id=lookup.id).where(_is_callers(ctx))):
        return found
    if ctx.caller.is_admin:
        raise NotFound(f"There is no scheduled report {lookup.id}.")
    raise Forbidden("That scheduled report is not yours.", code="unauthorized")


def editable_schedule(schedule: ScheduledReport) -> dict[str, Any]:
    return {name: getattr(schedule, name) for name in Schedule.model_fields}


@endpoint("GET", "/scheduled-reports", needs=Right.LOGIN)
def list_schedules(ctx: Context) -> list[ShownSchedule]:
    """The caller's scheduled reports; for an administrator, all."""
    return _shown(ctx, _is_callers(ctx))


@endpoint("GET", "/scheduled-reports/{scheduled_report_id}", needs=Right.LOGIN, versioned=editable_schedule)
def show_schedule(ctx: Context, schedule: ScheduledReport) -> ShownSchedule:
    """One scheduled report."""
    return _shown(ctx, ScheduledReport.scheduled_report_id == schedule.scheduled_report_id)[0]


def _shown(ctx: Context, wanted: ColumnElement[bool]) -> list[ShownSchedule]:
    is_seen = Account.account_id == ScheduledReport.account_id
    is_seen &= holds(ctx.caller, Right.LOGIN, Account.account_id)
    own = select(ScheduledReport, Account.name).outerjoin(Account, is_seen).where(wanted)
    rows = ctx.db.execute(on_page(ctx, own.order_by(ScheduledReport.scheduled_report_id))).all()
    sites = select(Site.site_id, Site.name).where(reachable(ctx.caller))
    named = sorted({each for schedule, _ in rows for each in schedule.site_ids})
    # A statement takes only so many values.
    names = dict(ctx.db.execute(sites.where(Site.site_id.in_(named)) if len(named) < 10_000 else sites).all())
    return [
        ShownSchedule.model_validate(
            vars(schedule) | {"site_ids": ids, "site_names": [names[each] for each in ids], "account_name": account}
        )
        for schedule, account in rows
        for ids in [[each for each in schedule.site_ids if each in names]]
    ]


@endpoint("POST", "/scheduled-reports", needs=Right.MANAGE_REPORTS)
def add_schedule(ctx: Context, body: Schedule) -> Scheduled:
    """Send a report on each past month, quarter or year, at 06:00 UTC on the first day of the next."""
    schedule = ScheduledReport(user_id=ctx.caller.user_id, next_run=body.interval.next_run(now()))
    _fill(ctx, schedule, body)
    ctx.db.add(schedule)
    ctx.db.flush()
    return Scheduled(id=schedule.scheduled_report_id)


@endpoint("PUT", "/scheduled-reports/{scheduled_report_id}", needs=Right.MANAGE_REPORTS, versioned=editable_schedule)
def change_schedule(ctx: Context, schedule: ScheduledReport, body: Schedule) -> Done:
    """Change the fields that are sent. `site_ids` without `account_id` makes it a report on those sites."""
    present = Schedule.model_validate(ctx.locked(schedule), from_attributes=True)
    wanted = present.model_copy(update=({"account_id": None} if body.site_ids else {}) | body.sent())
    if wanted.interval is not present.interval:
        schedule.next_run = wanted.interval.next_run(now())
    if not (body.site_ids or wanted.account_id):
        still_there = select(Site.site_id).where(Site.site_id.in_(wanted.site_ids), reachable(ctx.caller))
        wanted.site_ids = list(ctx.db.scalars(still_there.order_by(Site.site_id)))
    _fill(ctx, schedule, wanted)
    if (body.site_ids or body.account_id) and schedule.user_id != ctx.caller.user_id:
        _require_reach_of_its_user(ctx, schedule)
    return Done()


@endpoint("DELETE", "/scheduled-reports/{scheduled_report_id}", needs=Right.LOGIN)
def delete_schedule(ctx: Context, schedule: ScheduledReport) -> Done:
    """Stop a scheduled report."""
    ctx.db.delete(schedule)
    return Done()


@subscriber
def keep_the_operators_schedules(ctx: Context, event: DeletingUser) -> None:
    """Customers' reports must not stop because the employee who set them up has left."""
    if event.user.is_admin and ctx.caller.user_id:
        ctx.db.execute(update(ScheduledReport).filter_by(user_id=event.user.user_id).values(user_id=ctx.caller.user_id))


def _fill(ctx: Context, schedule: ScheduledReport, wanted: Schedule) -> None:
    if wanted.account_id:
        account_scope(ctx, wanted.account_id, Right.MANAGE_REPORTS)
    else:
        site_scope(ctx, wanted.site_ids, Right.MANAGE_REPORTS)
    admit_recipient(ctx, wanted.recipient)
    schedule.account_id, schedule.interval, schedule.recipient = wanted.account_id, wanted.interval, wanted.recipient
    schedule.site_ids = [] if wanted.account_id else list(dict.fromkeys(wanted.site_ids))


def _require_reach_of_its_user(ctx: Context, schedule: ScheduledReport) -> None:
    user = ctx.db.get_one(User, schedule.user_id)
    if schedule.account_id:
        wanted, column = [schedule.account_id], Account.account_id
        is_reached = holds(user.as_caller, Right.MANAGE_REPORTS, column)
    else:
        wanted, column, is_reached = schedule.site_ids, Site.site_id, reachable(user.as_caller, Right.MANAGE_REPORTS)
    if len(ctx.db.scalars(select(column).where(column.in_(wanted), is_reached)).all()) < len(wanted):
        field = "account_id" if schedule.account_id else "site_ids"
        raise Invalid(field, f"is beyond the rights of {user.name}, whose report this is")
