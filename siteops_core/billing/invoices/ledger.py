"""Every change to an invoice. The caller holds the lock: the account's to issue one, and the invoice's after that."""

from datetime import date, timedelta
from decimal import Decimal

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.base.errors import BadRequest
from siteops_core.billing.invoices.addresses import postal_lines
from siteops_core.billing.invoices.models import (
    PAYABLE,
    CreditNote,
    Invoice,
    InvoiceCounter,
    InvoiceLine,
    Notice,
    Status,
)
from siteops_core.billing.invoices.notices import announce
from siteops_core.billing.plans.drafts import Draft
from siteops_core.billing.plans.money import BillingSettings
from siteops_core.billing.plans.standing import Standing
from siteops_core.billing.tax.amounts import refunded_part
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.organization.configuration.reading import configuration
from siteops_core.organization.users.models import User

INVOICES, CREDIT_NOTES = 1, 2


def issue(ctx: Context, standing: Standing, draft: Draft, renewal: date, next_renewal: date) -> Invoice:
    account, payer, tax = standing.account, ctx.db.get_one(User, standing.owner_id), standing.liability
    settings = ctx.installation.configured(BillingSettings)
    issuer = filter(None, map(str.strip, settings.invoice_issuer.replace("|", "\n").splitlines()))
    invoice = Invoice(
        number=_next_number(ctx, INVOICES),
        account_id=account.account_id,
        account_name=account.name,
        issuer=[configuration(ctx).name, *issuer],
        billed_to=postal_lines(ctx, account, payer),
        settles=renewal,
        first_day=renewal,
        last_day=next_renewal - timedelta(days=1),
        currency=settings.currency,
        total=draft.taxed.gross,
        taxes=[each.model_dump(mode="json") for each in draft.taxed.taxes],
        lines_include_tax=tax.is_included,
        tax_note=tax.note,
        issuer_tax_number=tax.issuer_number,
        customer_tax_number=tax.customer_number,
        locale=settings.locale,
        lines=[
            InvoiceLine(
                name=line.name,
                details=line.details,
                quantity=str(line.quantity),
                unit_price=str(line.unit_price),
                total=line.total,
            )
            for line in draft.bill.lines
        ],
    )
    ctx.db.add(invoice)
    ctx.db.flush()
    _note(ctx, invoice, Action.CREATED, f"was issued to {account.name} for {invoice.amount}")
    if not invoice.total:
        complete(ctx, invoice, "")
    return invoice


def require_payable(invoice: Invoice) -> None:
    if invoice.status not in PAYABLE:
        said = f"{invoice.title} is not open for payment: it is {invoice.status.label.lower()}."
        raise BadRequest(said, code="invoice_not_payable")


def present(ctx: Context, invoice: Invoice) -> None:
    """Ask the customer to pay, unless a charge has already settled the matter or told them why not."""
    if not invoice.is_presented and invoice.status is Status.PENDING:
        announce(ctx, invoice, Notice.INVOICE)
    invoice.is_presented = True


def hold(ctx: Context, invoice: Invoice, method: str) -> None:
    invoice.status, invoice.paid_with, invoice.failure, invoice.notice_due = Status.ON_HOLD, method, "", None
    _note(ctx, invoice, Action.UPDATED, f"is waiting for {method} to clear")


def complete(ctx: Context, invoice: Invoice, method: str) -> None:
    invoice.status, invoice.paid_with, invoice.failure, invoice.paid_at = Status.COMPLETED, method, "", now()
    _note(ctx, invoice, Action.UPDATED, f"was paid ({method or 'nothing was due'})")
    announce(ctx, invoice, Notice.RECEIPT)


def fail(ctx: Context, invoice: Invoice, reason: str) -> None:
    invoice.status, invoice.paid_with, invoice.failure = Status.FAILED, "", reason
    _note(ctx, invoice, Action.FAILED, f"could not be charged: {reason}")
    announce(ctx, invoice, Notice.FAILURE)


def refund(ctx: Context, invoice: Invoice, in_all: Decimal, reason: str = "") -> None:
    """What is new in `in_all` gets a credit note."""
    if in_all <= invoice.refunded:
        return
    part = refunded_part(invoice.taxed, invoice.refunded, in_all, invoice.currency)
    taxes = [each.model_dump(mode="json") for each in part.taxes]
    note = CreditNote(number=_next_number(ctx, CREDIT_NOTES), total=part.gross, taxes=taxes, reason=reason)
    note.mail_due_at, invoice.refunded = now(), in_all
    invoice.credit_notes.append(note)
    if in_all >= invoice.total:
        invoice.status = Status.REFUNDED
    _note(ctx, invoice, Action.UPDATED, f"has had {invoice.money(in_all)} refunded, with credit note {note.label}")


def owe(ctx: Context, invoice: Invoice, owed: Decimal, reason: str = "") -> None:
    """`owed` is how much of its credit notes has not reached the customer."""
    more, invoice.refund_owed = owed - invoice.refund_owed, owed
    if more > 0:
        _note(ctx, invoice, Action.FAILED, f"had a refund of {invoice.money(more)} fail: {reason}")
    else:
        _note(ctx, invoice, Action.UPDATED, f"has had {invoice.money(-more)} of a failed refund paid after all")


def cancel(ctx: Context, invoice: Invoice) -> None:
    invoice.status, invoice.settles, invoice.failure, invoice.notice_due = Status.CANCELLED, None, "", None
    _note(ctx, invoice, Action.UPDATED, "was cancelled")


def _next_number(ctx: Context, series: int) -> int:
    first = upsert(ctx.db, InvoiceCounter).values(counter_id=series, last_number=1)
    step = {"last_number": InvoiceCounter.last_number + 1}
    counted = first.on_conflict_do_update(index_elements=["counter_id"], set_=step)
    return ctx.db.execute(counted.returning(InvoiceCounter.last_number)).scalar_one()


def _note(ctx: Context, invoice: Invoice, action: Action, what: str) -> None:
    record(ctx, invoice.subject, action, f"{invoice.title} {what}", status=invoice.status)
