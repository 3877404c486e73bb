"""An invoice as a PDF."""

from decimal import Decimal

from siteops_core.base.context import Context
from siteops_core.billing.invoices.fonts import fonts_for, printable
from siteops_core.billing.invoices.models import PAYABLE, Invoice, Status
from siteops_core.billing.invoices.wording import Row, Wording
from siteops_core.billing.plans.money import ZERO, BillingSettings, plain, written
from siteops_core.billing.plans.periods import day_text, span_text
from siteops_core.organization.configuration.reading import configuration

STAMPS = {Status.PENDING: "Due", Status.FAILED: "Due", Status.ON_HOLD: "Payment clearing", Status.COMPLETED: "Paid"}


def file_name(invoice: Invoice) -> str:
    return f"invoice-{invoice.invoice_id}.pdf"


def payment_note(ctx: Context) -> str:
    note = ctx.installation.configured(BillingSettings).invoice_note
    return "\n".join(map(str.strip, note.replace("|", "\n").splitlines()))


def invoice_pdf(ctx: Context, invoice: Invoice) -> bytes:
    from siteops_core.billing.invoices.layout import draw  # fpdf2 takes longer to import than the service.

    wording = _wording(ctx, invoice)
    fonts = fonts_for(ctx.installation, printable(wording.everything()))
    return draw(wording, fonts, configuration(ctx).colors.primary, invoice.created_at)


def _wording(ctx: Context, invoice: Invoice) -> Wording:
    def money(amount: Decimal) -> str:
        return written(amount, invoice.currency)

    facts = {
        "Issued": day_text(invoice.created_at),
        "Period": span_text(invoice.first_day, invoice.last_day),
        "Account": invoice.account_name,
    }
    sums = {"Total": invoice.amount}
    if invoice.paid_at and invoice.total:
        facts |= {"Paid": day_text(invoice.paid_at), "Method": invoice.paid_with}
        sums["Paid"] = money(-invoice.total)
    is_open = invoice.status in (*PAYABLE, Status.ON_HOLD)
    note = payment_note(ctx) if invoice.status in PAYABLE else ""
    if invoice.refunded:
        note = f"{money(invoice.refunded)} of this invoice has been refunded."
    return Wording(
        title=invoice.title,
        stamp=STAMPS.get(invoice.status, invoice.status.label),
        is_paid=invoice.status is Status.COMPLETED,
        issuer=invoice.issuer,
        billed_to=invoice.billed_to,
        facts=facts,
        rows=[
            Row(
                each.name,
                each.details,
                plain(Decimal(each.quantity)),
                money(Decimal(each.unit_price)),
                money(each.total),
            )
            for each in invoice.lines
        ],
        sums=sums | {f"Amount due ({invoice.currency})": money(invoice.total if is_open else ZERO)},
        note=note,
    )
