"""Pays money back once, however often it is asked for and whatever fails."""

from decimal import Decimal

from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.base.deferring import deferred, retry_at
from siteops_core.base.errors import BadRequest, Conflict, Invalid, Problem
from siteops_core.base.leases import Lease
from siteops_core.base.mail import Mail
from siteops_core.base.secrets import random_token
from siteops_core.billing.invoices import ledger
from siteops_core.billing.invoices.models import Invoice, Status
from siteops_core.billing.payments.failed_refunds import check_refunds
from siteops_core.billing.payments.models import Charge, Refund
from siteops_core.billing.payments.outcomes import apply
from siteops_core.billing.payments.schemas import WantedRefund
from siteops_core.billing.plans.money import rounded
from siteops_core.organization.users.operator import alert_operator
from siteops_core.providers.drivers import operator_driver
from siteops_core.sdk import NotSupported, Payments, ProviderError, VendorRefused

TELL_AFTER_FAILURES = 4


def refund(ctx: Context, invoice: Invoice, wanted: WantedRefund) -> None:
    _refuse_while_owed(ctx, invoice)
    own = select(Refund).filter_by(invoice_id=ctx.locked(invoice).invoice_id)
    reference = wanted.reference or f"{wanted.amount and wanted.amount.normalize()} {wanted.reason}"
    if row := ctx.db.scalar(own.filter_by(reference=reference)):
        if wanted.amount not in (None, row.amount):
            raise Conflict(f"That reference is of a refund of {invoice.money(row.amount)}.", code="reference_used")
    else:
        if ctx.db.scalar(own.where(Refund.due_at.is_not(None))):
            raise Conflict(f"Another refund of invoice {invoice.number} is under way.", code="refund_in_progress")
        row = Refund(invoice_id=invoice.invoice_id, reference=reference, reason=wanted.reason, key=random_token(32))
        row.amount = _amount(invoice, wanted.amount)
        if _charge_of(ctx, row.invoice_id):
            row.due_at = retry_at(2)
        else:
            ledger.refund(ctx, invoice, invoice.refunded + row.amount, row.reason)
        ctx.db.add(row)
    ctx.call_out()
    if row.due_at and (problem := _send(ctx, row)):
        ctx.call_out()
        raise problem


def _refuse_while_owed(ctx: Context, invoice: Invoice) -> None:
    """A new refund would be taken for the repetition of the one that failed, and get no credit note."""
    if charge := _charge_of(ctx, invoice.invoice_id):
        try:
            check_refunds(ctx, charge)
        except ProviderError:
            # A refund that is under way was checked when it began.
            if not ctx.db.scalar(
                select(Refund).filter_by(invoice_id=invoice.invoice_id).where(Refund.due_at.is_not(None))
            ):
                raise
        ctx.call_out()
    if invoice.refund_owed:
        said = f"An earlier refund of {invoice.money(invoice.refund_owed)} did not arrive."
        advice = "First refund it again at the payment processor, or record that you have paid it another way."
        raise Conflict(f"{said} {advice}", code="refund_owed")


def _amount(invoice: Invoice, asked: Decimal | None) -> Decimal:
    left = invoice.total - invoice.refunded
    if invoice.status is not Status.COMPLETED or not left:
        said = f"{invoice.title} has nothing to refund: it is {invoice.status.label.lower()}, for {invoice.amount}."
        raise BadRequest(said, code="invoice_not_refundable")
    if asked and asked > left:
        raise Invalid("amount", f"is more than the {invoice.money(left)} that is left to refund")
    if asked and asked != rounded(asked, invoice.currency):
        raise Invalid("amount", f"has more decimals than {invoice.currency} has")
    return asked or left


def _charge_of(ctx: Context, invoice_id: int) -> Charge | None:
    return ctx.db.scalar(select(Charge).filter_by(invoice_id=invoice_id, paid_the_invoice=True))


def _send(ctx: Context, row: Refund) -> Problem | None:
    charge = _charge_of(ctx, row.invoice_id)
    assert charge and charge.remote_id
    driver = operator_driver(ctx, Payments, slug=charge.provider)
    try:
        apply(ctx, charge, driver.refund_payment(charge.remote_id, row.amount, row.key))
    except (VendorRefused, NotSupported) as refusal:
        ctx.db.delete(ctx.locked(row))
        return BadRequest(f"Nothing was refunded. {refusal}", code="refund_failed")
    except ProviderError as error:
        if ctx.locked(row).due_at:
            row.failures, row.due_at = row.failures + 1, retry_at(row.failures + 1)
        said = f"{error} The refund is not confirmed yet, and we will finish it. Sending it again cannot refund twice."
        return Problem(said, code="refund_unconfirmed", status=502)
    row.due_at = None
    return None


@deferred("refund", Refund.due_at, by=Refund.refund_id)
def finish_refund(lease: Lease, refund_id: int) -> None:
    with lease.installation.calling_out() as ctx:
        row = ctx.db.get_one(Refund, refund_id)
        invoice, problem = ctx.db.get_one(Invoice, row.invoice_id), _send(ctx, row)
        if problem and (problem.code == "refund_failed" or row.failures == TELL_AFTER_FAILURES):
            alert_operator(ctx, Mail(f"The refund of invoice {invoice.number} has not gone through", [problem.message]))
