"""A report as a mail."""

import html
from datetime import timedelta

import nh3

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest
from siteops_core.base.mail import Mail, send_mail
from siteops_core.base.templates import render
from siteops_core.billing.reports import wording
from siteops_core.billing.reports.chart import HEIGHT, bars_of
from siteops_core.billing.reports.report import Report
from siteops_core.billing.reports.scope import Scope
from siteops_core.billing.reports.visitors import RANKS
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record
from siteops_core.organization.configuration.reading import configuration
from siteops_core.organization.users.throttle import Limit

MOST_ITEMS = 40
"""Of each list, since Gmail cuts a mail off at about 100 kB."""
SENDS_AN_HOUR = 60


def as_mail(ctx: Context, report: Report) -> Mail:
    kind = "Account report" if report.is_of_account else "Maintenance report"
    period, visitors = report.formats.span(report.days.first, report.days.last), report.visitors
    figures, assurances, changes = wording.headline(report), list(wording.assurances(report)), wording.changes(report)
    unread = f"Visits to {', '.join(visitors.unread)} could not be read, and are left out." if visitors.unread else ""
    page = render(
        "billing/reports/report.html",
        brand=configuration(ctx),
        report=report,
        kind=kind,
        period=period,
        figures=figures,
        unread=unread,
        bars=bars_of(visitors, report.days, report.formats),
        chart_height=HEIGHT,
        rankings={
            "Top pages, by views": visitors.pages.most_common(RANKS),
            "Top sources, by visits": visitors.referrers.most_common(RANKS),
        },
        site_table=wording.site_table(report),
        assurances=assurances,
        lists={"Software changes": changes, "Outages": wording.outages(report)},
        most_items=MOST_ITEMS,
    )
    bullets = [*assurances, *(f"{each.name} ({each.aside}): {each.value}" for each in changes[:MOST_ITEMS])]
    bullets += [f"{report.formats.day(each.created_at)}: {_plain(each.description)}" for each in report.timeline]
    subject = f"{kind} for {report.name}, {period}"
    page = "\n".join(map(str.strip, page.splitlines()))
    return Mail(subject, list(filter(None, [subject, unread])), figures, bullets, html=page)


def _plain(markup: str) -> str:
    return " ".join(html.unescape(nh3.clean(markup, tags=set())).split())


def admit_recipient(ctx: Context, recipient: str) -> None:
    """A report goes to any address in the operator's name, so a customer can send only so many."""
    if not recipient:
        raise BadRequest("Send a recipient.", code="missing_recipient")
    if not ctx.caller.is_admin:
        Limit(f"reports of user {ctx.caller.user_id}", SENDS_AN_HOUR, timedelta(hours=1)).spend(ctx)


def send_report(ctx: Context, scope: Scope, mail: Mail, recipient: str) -> None:
    send_mail(ctx, recipient.split(", "), mail)
    if account := scope.account:
        subjects = [Subject("account", account.account_id, account.name, Right.SEND_REPORTS, account.account_id)]
    else:
        subjects = [site.subject for site in scope.sites]
    for subject in subjects:
        record(ctx, subject, Action.EXECUTED, f"Sent a report on {subject.name} to {recipient}")
