"""A bank can send a refund back weeks later. Its credit note stands, so the customer is still owed the money."""

from collections.abc import Iterator
from datetime import timedelta

from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest
from siteops_core.base.installation import Installation
from siteops_core.base.mail import Button, Mail
from siteops_core.base.recurring import for_each, recurring
from siteops_core.billing.invoices import ledger
from siteops_core.billing.invoices.models import CreditNote, Invoice
from siteops_core.billing.invoices.notices import invoice_page
from siteops_core.billing.payments.models import Charge
from siteops_core.billing.payments.outcomes import locked_invoice
from siteops_core.billing.plans.money import ZERO
from siteops_core.organization.alerts.kinds import Finding, condition
from siteops_core.organization.alerts.models import Urgency
from siteops_core.organization.alerts.raising import take_news
from siteops_core.organization.users.operator import alert_operator
from siteops_core.providers.drivers import operator_driver
from siteops_core.sdk import Payments

CAN_FAIL_FOR = timedelta(days=45)


def check_refunds(ctx: Context, charge: Charge) -> None:
    if not charge.paid_the_invoice or not (credited := ctx.db.get_one(Invoice, charge.invoice_id).refunded):
        return
    driver = operator_driver(ctx, Payments, slug=charge.provider)
    if not charge.remote_id or not driver.can("refunds"):
        return
    refunds = driver.refunds(charge.remote_id)
    failed = sum((each.amount for each in refunds if each.failure), ZERO)
    paid = sum((each.amount for each in refunds if not each.failure), ZERO)
    if (invoice := locked_invoice(ctx, charge)).refunded != credited:
        return  # What was read is older than the last credit note.
    owed = max(min(failed, credited - paid) - charge.refunded_elsewhere, ZERO)
    if owed != invoice.refund_owed:
        ledger.owe(ctx, invoice, owed, ", ".join(sorted({each.failure for each in refunds if each.failure})))
        _tell_operator(ctx)


def settle_refund(ctx: Context, invoice: Invoice) -> None:
    if not ctx.locked(invoice).refund_owed:
        raise BadRequest(f"No refund of invoice {invoice.number} is owed.", code="no_refund_owed")
    charge = ctx.db.scalars(select(Charge).filter_by(invoice_id=invoice.invoice_id, paid_the_invoice=True)).one()
    charge.refunded_elsewhere += invoice.refund_owed
    ledger.owe(ctx, invoice, ZERO)
    _tell_operator(ctx)


@recurring("refunds", every=timedelta(days=1))
def poll_refunds(installation: Installation) -> None:
    """Ask the payment processor whether a bank has sent back one of the recent refunds."""
    is_watched = Invoice.credit_notes.any(CreditNote.created_at > now() - CAN_FAIL_FOR) | (Invoice.refund_owed > ZERO)
    with installation.reading() as ctx:
        ids = ctx.db.scalars(select(Charge.charge_id).join(Invoice).where(Charge.paid_the_invoice, is_watched)).all()
    if failures := for_each(installation, lambda ctx, each: check_refunds(ctx, ctx.db.get_one(Charge, each)), ids):
        raise failures[0]


@condition("refund", "Refund failed", Urgency.HIGH, needs=Right.ADMIN, of_environments=False, is_polled=False)
def owed_refunds(ctx: Context, _: int | None) -> Iterator[Finding]:
    for each in ctx.db.scalars(select(Invoice).where(Invoice.refund_owed > ZERO)):
        said = f"A refund of invoice {each.number} did not arrive. You still owe {each.money(each.refund_owed)}."
        links = {"invoice_id": each.invoice_id}
        yield Finding(key=str(each.invoice_id), name=each.account_name, summary=said, marks=[said], links=links)


def _tell_operator(ctx: Context) -> None:
    for alert, _ in take_news(ctx, owed_refunds):
        invoice = ctx.db.get_one(Invoice, alert.links["invoice_id"])
        advice = "Refund it again at the payment processor, or pay it another way and record that on the invoice."
        button = Button("View invoice", invoice_page(ctx, invoice))
        alert_operator(ctx, Mail(f"A refund to {alert.name} has failed", [alert.summary, advice], button=button))
