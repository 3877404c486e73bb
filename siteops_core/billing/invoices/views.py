from datetime import date

from pyramid.response import Response

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.schemas import Done, Input, OptionalId
from siteops_core.base.web.endpoints import endpoint
from siteops_core.base.web.replies import download
from siteops_core.billing.invoices.addresses import editable_address, set_address
from siteops_core.billing.invoices.export import ledger_csv
from siteops_core.billing.invoices.models import CreditNote, Invoice, Status
from siteops_core.billing.invoices.pdf import credit_note_pdf, file_name, invoice_pdf
from siteops_core.billing.invoices.schemas import AddressChange, InvoiceListing, ShownInvoice
from siteops_core.billing.invoices.showing import listed, shown
from siteops_core.organization.accounts.access import holds
from siteops_core.organization.users.models import User


class InvoiceFilter(Input):
    account_id: OptionalId = None
    status: Status | None = None


class Period(Input):
    first_day: date | None = None
    last_day: date | None = None


@endpoint("GET", "/billing/export", needs=Right.ADMIN, media_type="text/csv")
def export_invoices(ctx: Context, query: Period) -> Response:
    """The invoices and credit notes that were issued on those days, or ever, as CSV."""
    return download([ledger_csv(ctx, query.first_day, query.last_day)], "text/csv; charset=utf-8", "invoices.csv")


@endpoint("GET", "/invoices", needs=Right.VIEW_BILLING)
def list_invoices(ctx: Context, query: InvoiceFilter) -> list[InvoiceListing]:
    """The invoices of all accounts whose billing the caller may view, newest first."""
    chosen = [getattr(Invoice, name) == value for name, value in query if value]
    return listed(ctx, holds(ctx.caller, Right.VIEW_BILLING, Invoice.account_id), *chosen)


@endpoint("GET", "/invoices/{invoice_id}", needs=Right.VIEW_BILLING)
def get_invoice(invoice: Invoice) -> ShownInvoice:
    """One invoice, line by line."""
    return shown(invoice)


@endpoint("GET", "/invoices/{invoice_id}/pdf", needs=Right.VIEW_BILLING, media_type="application/pdf")
def get_invoice_pdf(ctx: Context, invoice: Invoice) -> Response:
    """The invoice as a PDF. 409 `font_missing` if the server has no font for one of its characters."""
    return download([invoice_pdf(ctx, invoice)], "application/pdf", file_name(invoice))


@endpoint(
    "GET",
    "/invoices/{invoice_id}/credit-notes/{credit_note_id}/pdf",
    needs=Right.VIEW_BILLING,
    media_type="application/pdf",
)
def get_credit_note_pdf(ctx: Context, note: CreditNote) -> Response:
    """A credit note as a PDF."""
    return download([credit_note_pdf(ctx, note)], "application/pdf", f"{note.label}.pdf")


@endpoint("PUT", "/billing/update", needs=Right.LOGIN, versioned=editable_address)
def update_address(ctx: Context, body: AddressChange) -> Done:
    """Change the caller's billing address, for invoices from now on. What is left out stays."""
    set_address(ctx, ctx.db.get_one(User, ctx.caller.user_id), body.address)
    return Done()
