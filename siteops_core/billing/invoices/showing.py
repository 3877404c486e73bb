"""Invoices as clients see them, on their own and as part of an account."""

from decimal import Decimal
from typing import Any

from sqlalchemy import ColumnElement, func, select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict, Forbidden, NotFound
from siteops_core.base.events import subscriber
from siteops_core.base.paging import on_page
from siteops_core.base.web.endpoints import Lookup, finder
from siteops_core.billing.formats import Formats
from siteops_core.billing.invoices.models import PAYABLE, CreditNote, Invoice, InvoiceLine, Status
from siteops_core.billing.invoices.schemas import Detail, InvoiceListing, LineItem, ShownCreditNote, ShownInvoice
from siteops_core.billing.plans.pricing import Line
from siteops_core.organization.accounts.access import holds
from siteops_core.organization.accounts.metrics import Among, unpaid_counts
from siteops_core.organization.accounts.models import Account
from siteops_core.organization.accounts.overview import DeletingAccount, account_invoices


def reach_invoice(ctx: Context, invoice_id: int, right: Right) -> Invoice:
    wanted = select(Invoice).where(Invoice.invoice_id == invoice_id, holds(ctx.caller, right, Invoice.account_id))
    if invoice := ctx.db.scalar(wanted):
        return invoice
    if ctx.caller.is_admin:
        raise NotFound(f"There is no invoice {invoice_id}.")
    raise Forbidden(f"You have no such access to invoice {invoice_id}.")


@finder("invoice_id")
def find_invoice(ctx: Context, lookup: Lookup) -> Invoice:
    return reach_invoice(ctx, lookup.id, lookup.right)


@finder("credit_note_id")
def find_credit_note(ctx: Context, lookup: Lookup) -> CreditNote:
    invoice, note = lookup.parent(Invoice), ctx.db.get(CreditNote, lookup.id)
    if invoice and note and note.invoice_id == invoice.invoice_id:
        return note
    raise NotFound(f"This invoice has no credit note {lookup.id}.")


def line_item(line: InvoiceLine | Line, currency: str, formats: Formats) -> LineItem:
    return LineItem(
        name=line.name,
        quantity=int(quantity) if (quantity := Decimal(line.quantity)) % 1 == 0 else float(quantity),
        total=formats.money(line.total, currency),
        amount=line.total,
        description=[Detail(value=line.details)],
    )


def _shown_note(note: CreditNote) -> ShownCreditNote:
    return ShownCreditNote(
        credit_note_id=note.credit_note_id,
        number=note.label,
        created_at=note.created_at,
        reason=note.reason,
        net=note.taxed.net,
        taxes=list(note.taxed.taxes),
        total=note.total,
    )


def shown(invoice: Invoice) -> ShownInvoice:
    items = [line_item(line, invoice.currency, invoice.formats) for line in invoice.lines]
    if invoice.refunded:
        items.append(LineItem(name="Refund", total=invoice.money(-invoice.refunded), amount=-invoice.refunded))
    return ShownInvoice(
        order_id=invoice.invoice_id,
        order_number=str(invoice.number),
        account_id=invoice.account_id,
        account_name=invoice.account_name,
        billed_to=invoice.billed_to,
        created_at=invoice.created_at,
        period=invoice.period,
        status=invoice.status,
        payable=invoice.status in PAYABLE,
        failure=invoice.failure,
        line_items=items,
        payment_method=invoice.paid_with,
        paid_on=invoice.paid_at or "",
        net=invoice.taxed.net,
        taxes=list(invoice.taxed.taxes),
        tax_note=invoice.tax_note,
        issuer_tax_number=invoice.issuer_tax_number,
        customer_tax_number=invoice.customer_tax_number,
        credit_notes=[_shown_note(each) for each in invoice.credit_notes],
        total=invoice.total,
        refunded=invoice.refunded,
        refund_owed=invoice.refund_owed,
        currency=invoice.currency,
    )


def listed(ctx: Context, *conditions: ColumnElement[bool]) -> list[InvoiceListing]:
    """Newest first."""
    return [
        InvoiceListing(
            order_id=each.invoice_id,
            order_number=str(each.number),
            account_id=each.account_id,
            name=each.account_name,
            date=each.created_at,
            status=each.status.label,
            payable=each.status in PAYABLE,
            total=each.total,
            currency=each.currency,
        )
        for each in ctx.db.scalars(on_page(ctx, select(Invoice).where(*conditions).order_by(Invoice.number.desc())))
    ]


@account_invoices.answer
def show_invoices(ctx: Context, account: Account) -> list[Any]:
    return listed(ctx, Invoice.account_id == account.account_id)


@unpaid_counts.answer
def count_outstanding(ctx: Context, among: Among) -> dict[int, int]:
    seen = Invoice.status.in_(PAYABLE) & holds(ctx.caller, Right.VIEW_BILLING, Invoice.account_id)
    counts = (
        select(Invoice.account_id, func.count()).where(seen, among(Invoice.account_id)).group_by(Invoice.account_id)
    )
    return {account_id: count for account_id, count in ctx.db.execute(counts) if account_id}


@subscriber
def keep_accounts_that_owe(ctx: Context, event: DeletingAccount) -> None:
    is_open = Invoice.status.in_((*PAYABLE, Status.ON_HOLD))
    if number := ctx.db.scalar(select(Invoice.number).where(Invoice.account_id == event.account.account_id, is_open)):
        said = f"Invoice {number} of {event.account.name} is still open. Mark it paid or cancel it first."
        raise Conflict(said, code="account_has_open_invoices")
