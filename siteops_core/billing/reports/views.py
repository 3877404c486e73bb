from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.schemas import Said
from siteops_core.base.web.endpoints import endpoint
from siteops_core.billing.reports.mailing import admit_recipient, as_mail, send_report
from siteops_core.billing.reports.report import gather
from siteops_core.billing.reports.schemas import (
    AccountReport,
    AddressedAccountReport,
    AddressedSiteReport,
    ChosenAccount,
    ChosenSites,
    Period,
    Preview,
    Recipient,
    SiteReport,
)
from siteops_core.billing.reports.scope import Scope, account_scope, site_scope, usual_recipient


def _preview(ctx: Context, scope: Scope, period: Period) -> Preview:
    return Preview(html=as_mail(ctx, gather(ctx, scope, period.days())).html or "")


def _send(ctx: Context, scope: Scope, body: AddressedSiteReport | AddressedAccountReport) -> Said:
    days = body.days()
    admit_recipient(ctx, body.recipient)
    ctx.call_out()
    report = gather(ctx, scope, days)
    send_report(ctx, scope, as_mail(ctx, report), body.recipient)
    lacks = " Some of its traffic could not be read." if report.visitors.unread else ""
    return Said(message=f"The report is on its way to {body.recipient}.{lacks}")


@endpoint("POST", "/report/default-recipient", needs=Right.SEND_REPORTS, writes=False)
def get_site_recipient(ctx: Context, body: ChosenSites) -> Recipient:
    """A report's default recipient: the owner of the first site's paying account, or else of its customer account."""
    sites = site_scope(ctx, body.site_ids, Right.SEND_REPORTS).sites
    first = next(site for site in sites if site.site_id == body.site_ids[0])
    return Recipient(email=usual_recipient(ctx, first.account_id, first.customer_id))


@endpoint("POST", "/report/preview", needs=Right.SEND_REPORTS, logged=False, calls_out=True)
def preview_site_report(ctx: Context, body: SiteReport) -> Preview:
    """The report on some sites, as it would be mailed."""
    return _preview(ctx, site_scope(ctx, body.site_ids, Right.SEND_REPORTS), body)


@endpoint("POST", "/report/send", needs=Right.SEND_REPORTS, calls_out=True)
def send_site_report(ctx: Context, body: AddressedSiteReport) -> Said:
    """Mail the report on some sites."""
    return _send(ctx, site_scope(ctx, body.site_ids, Right.SEND_REPORTS), body)


@endpoint("POST", "/account-report/default-recipient", needs=Right.ADMIN, writes=False)
def get_account_recipient(ctx: Context, body: ChosenAccount) -> Recipient:
    """The address that a report on the account goes to by default, which is its owner's."""
    account_scope(ctx, body.account_id, Right.SEND_REPORTS)
    return Recipient(email=usual_recipient(ctx, body.account_id))


@endpoint("POST", "/account-report/preview", needs=Right.ADMIN, writes=False)
def preview_account_report(ctx: Context, body: AccountReport) -> Preview:
    """The report on all of an account's sites, as it would be mailed."""
    return _preview(ctx, account_scope(ctx, body.account_id, Right.SEND_REPORTS), body)


@endpoint("POST", "/account-report/send", needs=Right.ADMIN, calls_out=True)
def send_account_report(ctx: Context, body: AddressedAccountReport) -> Said:
    """Mail the report on all of an account's sites."""
    return _send(ctx, account_scope(ctx, body.account_id, Right.SEND_REPORTS), body)
