from pyramid.request import Request

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest
from siteops_core.base.schemas import Done
from siteops_core.base.web.endpoints import endpoint
from siteops_core.base.web.inputs import raw_body
from siteops_core.billing.invoices import ledger
from siteops_core.billing.invoices.models import Invoice
from siteops_core.billing.invoices.schemas import ShownInvoice
from siteops_core.billing.invoices.showing import reach_invoice, shown
from siteops_core.billing.payments.charging import advance, lock_uncharged, not_charged, open_charge, pay
from siteops_core.billing.payments.failed_refunds import settle_refund
from siteops_core.billing.payments.following import hear_webhook
from siteops_core.billing.payments.methods import methods_of, own_method, save_card
from siteops_core.billing.payments.refunding import refund
from siteops_core.billing.payments.schemas import PaidElsewhere, PayInvoice, PaymentResult, WantedRefund
from siteops_core.organization.users.models import User
from siteops_core.sdk import ProviderError


@endpoint("POST", "/billing/pay-invoice", needs=Right.MANAGE_BILLING, calls_out=True)
def pay_invoice(ctx: Context, body: PayInvoice) -> PaymentResult:
    """Pay with one of the caller's methods or a new card, which becomes the primary method if it works."""
    invoice = reach_invoice(ctx, body.value, Right.MANAGE_BILLING)
    ledger.require_payable(invoice)
    saved = methods_of(ctx, ctx.caller.user_id)
    if body.source_id:
        try:
            method = save_card(ctx, ctx.db.get_one(User, ctx.caller.user_id), body.source_id, refusal="payment_failed")
        except ProviderError as error:
            raise not_charged(error) from None
        ctx.call_out()  # An invoice's lock comes before a user's, never after.
    elif body.payment_id:
        method = own_method(ctx, ctx.caller.user_id, body.payment_id)
    else:
        raise BadRequest("Send payment_id for a saved method, or source_id for a new card.", code="missing_param")
    return pay(ctx, invoice, method, is_new=method not in saved)


@endpoint("POST", "/invoices/{invoice_id}/refresh", needs=Right.MANAGE_BILLING, calls_out=True)
def refresh_invoice(ctx: Context, invoice: Invoice) -> ShownInvoice:
    """Ask the processor about a payment that is under way, as after the payer has authenticated."""
    if charge := open_charge(ctx, invoice):
        advance(ctx, charge)
    return shown(invoice)


@endpoint("POST", "/invoices/{invoice_id}/mark-paid", needs=Right.ADMIN, calls_out=True)
def mark_paid(ctx: Context, invoice: Invoice, body: PaidElsewhere) -> ShownInvoice:
    """Record a payment that came some other way, and mail the receipt."""
    lock_uncharged(ctx, invoice)
    ledger.complete(ctx, invoice, body.payment_method or "Direct payment")
    return shown(invoice)


@endpoint("POST", "/invoices/{invoice_id}/cancel", needs=Right.ADMIN, calls_out=True)
def cancel_invoice(ctx: Context, invoice: Invoice) -> ShownInvoice:
    """Cancel an unpaid invoice. It keeps its number, and its period can be invoiced again."""
    lock_uncharged(ctx, invoice)
    ledger.cancel(ctx, invoice)
    return shown(invoice)


@endpoint("POST", "/invoices/{invoice_id}/refund", needs=Right.ADMIN, calls_out=True)
def refund_invoice(ctx: Context, invoice: Invoice, body: WantedRefund) -> ShownInvoice:
    """Refund all or part of an invoice, with a credit note. If it was marked paid by hand, send the money yourself."""
    refund(ctx, invoice, body)
    return shown(invoice)


@endpoint("POST", "/invoices/{invoice_id}/settle-refund", needs=Right.ADMIN)
def settle_failed_refund(ctx: Context, invoice: Invoice) -> ShownInvoice:
    """Record that you have paid `refund_owed` some other way."""
    settle_refund(ctx, invoice)
    return shown(invoice)


@endpoint("POST", "/billing/webhook", needs=Right.PUBLIC, takes_any_field=True, calls_out=True)
def receive_webhook(ctx: Context, request: Request) -> Done:
    """Where the payment processor sends its signed events."""
    hear_webhook(ctx, raw_body(request), request.headers)
    return Done()
