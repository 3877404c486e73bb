"""An invoice as a PDF."""

from dataclasses import replace
from datetime import datetime
from decimal import Decimal

from siteops_core.base.context import Context
from siteops_core.billing.invoices.fonts import fonts_for, printable
from siteops_core.billing.invoices.models import PAYABLE, CreditNote, Invoice, Status
from siteops_core.billing.invoices.wording import Row, Wording
from siteops_core.billing.plans.money import ZERO, BillingSettings
from siteops_core.billing.tax.amounts import Taxed
from siteops_core.organization.configuration.reading import configuration

STAMPS = {Status.PENDING: "Due", Status.FAILED: "Due", Status.ON_HOLD: "Payment clearing", Status.COMPLETED: "Paid"}


def file_name(invoice: Invoice) -> str:
    return f"invoice-{invoice.invoice_id}.pdf"


def payment_note(ctx: Context) -> str:
    note = ctx.installation.configured(BillingSettings).invoice_note
    return "\n".join(map(str.strip, note.replace("|", "\n").splitlines()))


def invoice_pdf(ctx: Context, invoice: Invoice) -> bytes:
    return _drawn(ctx, _wording(ctx, invoice), invoice.created_at)


def credit_note_pdf(ctx: Context, note: CreditNote) -> bytes:
    invoice = note.invoice
    amount = invoice.money(note.total if invoice.lines_include_tax else note.taxed.net)
    wording = replace(
        _wording(ctx, invoice),
        title=f"Credit note {note.label}",
        stamp="Refunded",
        is_paid=False,
        facts={
            "Issued": invoice.formats.day(note.created_at),
            "Corrects": f"{invoice.title} of {invoice.formats.day(invoice.created_at)}",
            "Account": invoice.account_name,
        },
        rows=[Row(f"Refund for {invoice.period}", note.reason, "1", amount, amount)],
        sums=_taxes(invoice, note.taxed) | {f"Refunded ({invoice.currency})": invoice.money(note.total)},
        note=invoice.tax_note,
    )
    return _drawn(ctx, wording, note.created_at)


def _drawn(ctx: Context, wording: Wording, issued: datetime) -> bytes:
    from siteops_core.billing.invoices.layout import draw  # fpdf2 takes longer to import than the service.

    fonts = fonts_for(ctx.installation, printable(wording.everything()))
    return draw(wording, fonts, configuration(ctx).colors.primary, issued)


def _taxes(invoice: Invoice, taxed: Taxed) -> dict[str, str]:
    taxes = {f"{tax.name} {invoice.formats.number(tax.percent)}%": invoice.money(tax.amount) for tax in taxed.taxes}
    return {"Net": invoice.money(taxed.net), **taxes} if taxes else {}


def _with_number(lines: list[str], tax_number: str) -> list[str]:
    return [*lines, f"Tax number {tax_number}"] if tax_number else lines


def _wording(ctx: Context, invoice: Invoice) -> Wording:
    money, formats = invoice.money, invoice.formats
    facts = {"Issued": formats.day(invoice.created_at), "Period": invoice.period, "Account": invoice.account_name}
    sums = _taxes(invoice, invoice.taxed) | {"Total": invoice.amount}
    if invoice.paid_at and invoice.total:
        facts |= {"Paid": formats.day(invoice.paid_at), "Method": invoice.paid_with}
        sums["Paid"] = money(-invoice.total)
    is_open = invoice.status in (*PAYABLE, Status.ON_HOLD)
    notes = [
        invoice.tax_note,
        "The prices include tax." if invoice.taxes and invoice.lines_include_tax else "",
        payment_note(ctx) if invoice.status in PAYABLE else "",
        f"{money(invoice.refunded)} of this invoice has been refunded." if invoice.refunded else "",
    ]
    return Wording(
        title=invoice.title,
        stamp=STAMPS.get(invoice.status, invoice.status.label),
        is_paid=invoice.status is Status.COMPLETED,
        issuer=_with_number(invoice.issuer, invoice.issuer_tax_number),
        billed_to=_with_number(invoice.billed_to, invoice.customer_tax_number),
        facts=facts,
        rows=[
            Row(
                each.name,
                each.details,
                formats.number(Decimal(each.quantity)),
                money(Decimal(each.unit_price)),
                money(each.total),
            )
            for each in invoice.lines
        ],
        sums=sums | {f"Amount due ({invoice.currency})": money(invoice.total if is_open else ZERO)},
        note="\n".join(filter(None, notes)),
    )
