"""The hourly round. Every step starts from what is stored, so any number may run at once, or die anywhere."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.clock import as_text, now
from siteops_core.base.context import Context
from siteops_core.base.errors import Problem
from siteops_core.base.installation import Installation
from siteops_core.base.mail import Mail
from siteops_core.base.recurring import for_each, recurring
from siteops_core.billing.invoices import ledger
from siteops_core.billing.invoices.addresses import billing_user
from siteops_core.billing.invoices.models import Invoice
from siteops_core.billing.invoices.notices import remind_again, send_due_notices, send_reminders
from siteops_core.billing.payments.charging import pay_automatically
from siteops_core.billing.payments.following import poll_charges
from siteops_core.billing.plans.changing import invoice_for
from siteops_core.billing.plans.drafts import NO_OWNER, Draft, best_plan, draft_for
from siteops_core.billing.plans.pricing import renewed
from siteops_core.billing.plans.schemas import Plan
from siteops_core.billing.plans.standing import Standing, price_list, standing_of, standings
from siteops_core.jobs.scheduling.pausing import is_paused_by_restore
from siteops_core.organization.accounts.managing import subject_of
from siteops_core.organization.accounts.members import owner_id
from siteops_core.organization.accounts.models import Account
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.organization.alerts.kinds import Finding, condition
from siteops_core.organization.alerts.models import Urgency
from siteops_core.organization.alerts.raising import take_news
from siteops_core.organization.users.operator import alert_operator
from siteops_core.sdk import ProviderError

WAIT_FOR_PROCESSOR = timedelta(days=1)


@recurring("renewals", every=timedelta(hours=1))
def run_renewals(installation: Installation) -> None:
    """Switch plans, issue the invoices that are due, collect them, and remind of unpaid ones."""
    with installation.reading() as ctx:
        if is_paused_by_restore(ctx):
            return
        prices = price_list(ctx)
        account_ids = [
            each.account.account_id
            for each in standings(ctx)
            if _is_due(each.plan) or best_plan(prices, each) != each.plan
        ]
    failures = for_each(installation, _renew, account_ids)
    with installation.writing() as ctx:
        _tell_of_unbilled(ctx)
    with installation.reading() as ctx:
        new = ctx.db.scalars(select(Invoice.invoice_id).where(~Invoice.is_presented).order_by(Invoice.number)).all()
    failures += for_each(installation, _collect, new) + poll_charges(installation)
    failures += send_due_notices(installation) + send_reminders(installation)
    if failures:
        raise failures[0]


def _is_due(plan: Plan) -> bool:
    return plan.next_renewal is not None and plan.next_renewal <= now()


def _renew(ctx: Context, account_id: int) -> None:
    account = ctx.locked(ctx.db.get_one(Account, account_id))
    standing, prices = standing_of(ctx, account), price_list(ctx)
    plan = (draft := draft_for(prices, standing)).plan
    if plan != standing.plan:
        said = f"Moved {account.name} to {plan.name}, the cheapest plan for its usage"
        record(ctx, subject_of(account), Action.UPDATED, said, old=standing.plan.name, new=plan.name)
    if _is_due(plan):
        plan = _invoiced(ctx, standing, draft)
    account.plan = plan.stored()


def _invoiced(ctx: Context, standing: Standing, draft: Draft) -> Plan:
    plan = draft.plan
    assert plan.next_renewal
    account, renewal, following = standing.account, plan.next_renewal, plan.renewal_after(plan.next_renewal)
    if covering := invoice_for(ctx, account, renewal):
        # Its own period counts, since the plan's interval may have changed since.
        uncovered = datetime.combine(covering.last_day + timedelta(days=1), renewal.timetz())
        return plan.model_copy(update={"next_renewal": uncovered})
    if draft.obstacle:
        return plan
    if following <= now():
        _warn_of_arrears(ctx, account, renewal)
    remind_again(ctx, account.account_id)
    ledger.issue(ctx, standing, draft, renewal.date(), following.date())
    return renewed(plan, draft.bill)


def _warn_of_arrears(ctx: Context, account: Account, renewal: datetime) -> None:
    """At the first of a run of late invoices, since a mistyped year looks the same."""
    day_before = renewal.date() - timedelta(days=1)
    if not ctx.db.scalar(select(Invoice.number).filter_by(account_id=account.account_id, last_day=day_before)):
        said = (
            f"Its plan was due on {renewal:%Y-%m-%d}. It gets one invoice an hour until it has caught up, and "
            "auto-pay, if it is on, charges each. If that date is a mistake, correct the plan now."
        )
        alert_operator(ctx, Mail(f"{account.name} is several periods behind", [said]))


def _collect(ctx: Context, invoice_id: int) -> None:
    invoice = ctx.db.get_one(Invoice, invoice_id)
    payer = billing_user(ctx, invoice.account_id)
    if payer and Plan.read(ctx.db.get_one(Account, invoice.account_id).plan).auto_pay:
        try:
            pay_automatically(ctx, invoice, payer)
        except (ProviderError, Problem):
            if now() - invoice.created_at < WAIT_FOR_PROCESSOR:
                raise
    ledger.present(ctx, ctx.locked(invoice))


@condition("unbilled", "Not being invoiced", Urgency.MEDIUM, needs=Right.ADMIN, of_environments=False)
def unbilled_accounts(ctx: Context, _: int | None) -> Iterator[Finding]:
    for each in standings(ctx, Account.plan["next_renewal"].as_string() != ""):
        if (due := each.plan.next_renewal) and (why := each.liability.doubt if each.owner_id else NO_OWNER):
            account_id, marks = each.account.account_id, [as_text(due)] * _is_due(each.plan)
            links = {"account_id": account_id}
            yield Finding(key=str(account_id), name=each.account.name, summary=why, at=due, links=links, marks=marks)


def _tell_of_unbilled(ctx: Context) -> None:
    for alert, _ in take_news(ctx, unbilled_accounts):
        said = f"Its plan was due on {alert.at:%Y-%m-%d}. {alert.summary} It is invoiced once that is mended."
        has_owner = owner_id(ctx, alert.links["account_id"])
        alert_operator(
            ctx, Mail(f"{alert.name} {'cannot be invoiced' if has_owner else 'has no billing user'}", [said])
        )
