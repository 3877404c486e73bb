"""Collects an invoice exactly once.

A `Charge` row is committed under the invoice's lock before the processor hears of it, and the processor's id for it
is committed before money moves. So any number of requests and workers may drive the same charge at once, or take it
up after a crash, however much later: they all confirm the same payment, and that can succeed only once.
"""

from contextlib import suppress
from datetime import timedelta

import structlog
from sqlalchemy import select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Conflict, Problem
from siteops_core.base.secrets import random_token
from siteops_core.billing.invoices.ledger import require_payable
from siteops_core.billing.invoices.models import PAYABLE, Invoice
from siteops_core.billing.invoices.notices import invoice_page
from siteops_core.billing.payments.methods import forget, methods_of, require_verified
from siteops_core.billing.payments.models import OPEN, Charge, SavedMethod, Stage
from siteops_core.billing.payments.outcomes import apply, locked_invoice
from siteops_core.billing.payments.schemas import PaymentResult
from siteops_core.organization.users.models import User
from siteops_core.providers.drivers import find_operator_driver, operator_driver
from siteops_core.sdk import Payment, PaymentOrder, Payments, PaymentState, ProviderError, VendorRefused

log = structlog.get_logger()
FRESH_KEY_EVERY = timedelta(minutes=10)
"""A processor answers a key with its first reply, even with an error, so a stuck confirmation needs a new one."""


def pay(ctx: Context, invoice: Invoice, method: SavedMethod, *, is_new: bool = False) -> PaymentResult:
    """With the payer present."""
    require_verified(method)
    if (earlier := open_charge(ctx, invoice)) and earlier.method_ref != method.remote_id:
        withdraw(ctx, earlier)
    require_payable(ctx.locked(invoice))
    charge = open_charge(ctx, invoice) or _start(ctx, invoice, method, invoice_page(ctx, invoice))
    if charge.method_ref != method.remote_id:
        raise _in_progress(invoice)
    charge.method_is_new |= is_new
    try:
        payment = advance(ctx, charge)
    except ProviderError as error:
        if charge.remote_id is None:
            raise not_charged(error) from None
        said = (
            "The payment service has not told us yet whether you were charged. We will finish this payment or tell you "
            "that it failed. Trying again cannot charge you twice."
        )
        raise Problem(said, code="payment_unconfirmed", status=502) from None
    stage, reason, status = charge.stage, charge.reason, invoice.status
    ctx.call_out()  # A refusal commits nothing, and a decline must be kept.
    if stage is Stage.SUCCEEDED:
        return PaymentResult(result="success", message="Thank you. The invoice is paid.", status=status)
    if stage is Stage.PROCESSING:
        said = "The payment is on its way. A bank debit takes up to four business days."
        return PaymentResult(result="success", message=said, status=status)
    if stage is Stage.NEEDS_ACTION:
        return PaymentResult(
            result="requires_action",
            message="Your bank asks you to confirm this payment.",
            status=status,
            redirect=payment.action_url or None,
            client_secret=payment.client_secret or None,
        )
    raise BadRequest(reason or "The payment was not completed.", code="payment_failed", extra={"result": "fail"})


def not_charged(error: ProviderError) -> Problem:
    log.warning("a payment could not be begun", error=str(error))
    said = "The payment service cannot take a payment at the moment. You have not been charged. Please try again later."
    return Problem(said, code="provider_error", status=502)


def pay_automatically(ctx: Context, invoice: Invoice, payer: User) -> None:
    """With the default method, and only if nothing has been tried yet: a declined card is not tried again."""
    method = next((each for each in methods_of(ctx, payer.user_id) if each.is_default), None)
    if method is None or find_operator_driver(ctx, Payments, slug=method.provider) is None:
        return
    if ctx.locked(invoice).status not in PAYABLE:
        return
    never_sent = (Charge.stage == Stage.CANCELLED) & Charge.remote_id.is_(None)
    if ctx.db.scalar(select(Charge.charge_id).where(Charge.invoice_id == invoice.invoice_id, ~never_sent)) is None:
        _start(ctx, invoice, method, return_url="")
    if charge := open_charge(ctx, invoice):
        advance(ctx, charge)


def open_charge(ctx: Context, invoice: Invoice) -> Charge | None:
    wanted = select(Charge).where(Charge.invoice_id == invoice.invoice_id, Charge.stage.in_(OPEN))
    return ctx.db.scalar(wanted.execution_options(populate_existing=True))


def advance(ctx: Context, charge: Charge) -> Payment:
    """Take the charge as far as it can go now."""
    driver, order = operator_driver(ctx, Payments, slug=charge.provider), _order(ctx, charge)
    key = f"{charge.key}-{(now() - charge.created_at) // FRESH_KEY_EVERY}"
    payment = driver.payment(charge.remote_id) if charge.remote_id else _prepare(ctx, driver, charge, order)
    if payment.state is PaymentState.PREPARED:
        locked_invoice(ctx, charge)
        if charge.stage is Stage.STARTED:
            payment = driver.confirm_payment(payment.id, order, key)
    apply(ctx, charge, payment)
    if payment.state is PaymentState.FAILED and payment.id:
        # A browser that holds its client secret could otherwise try it again, beside the next charge.
        with suppress(ProviderError):
            apply(ctx, charge, driver.cancel_payment(payment.id))
    if charge.method_is_new and charge.stage is Stage.FAILED:
        _drop_method(ctx, driver, charge)
    return payment


def _drop_method(ctx: Context, driver: Payments, charge: Charge) -> None:
    if method := ctx.db.scalar(select(SavedMethod).filter_by(provider=charge.provider, remote_id=charge.method_ref)):
        with suppress(ProviderError):
            driver.remove_method(method.remote_id)
        forget(ctx, method)


def withdraw(ctx: Context, charge: Charge) -> None:
    """End a charge for which no money has moved. The processor decides whether it is too late."""
    locked_invoice(ctx, charge)
    if charge.remote_id is None:
        apply(ctx, charge, Payment(id="", state=PaymentState.CANCELLED))
    elif charge.stage in (Stage.STARTED, Stage.NEEDS_ACTION):
        apply(ctx, charge, operator_driver(ctx, Payments, slug=charge.provider).cancel_payment(charge.remote_id))
    ctx.call_out()


def lock_uncharged(ctx: Context, invoice: Invoice) -> None:
    """For settling an invoice by hand: lock it, with the certainty that no card will be charged for it as well."""
    if charge := open_charge(ctx, invoice):
        withdraw(ctx, charge)
    require_payable(ctx.locked(invoice))
    if open_charge(ctx, invoice):
        raise _in_progress(invoice)


def _in_progress(invoice: Invoice) -> Conflict:
    return Conflict(f"Another payment of invoice {invoice.number} is under way.", code="payment_in_progress")


def _start(ctx: Context, invoice: Invoice, method: SavedMethod, return_url: str) -> Charge:
    charge = Charge(
        invoice_id=invoice.invoice_id,
        provider=method.provider,
        customer_ref=method.customer_ref,
        method_ref=method.remote_id,
        method_kind=method.kind,
        method_label=method.label,
        return_url=return_url,
        key=f"invoice-{invoice.number}-{random_token(24)}",
    )
    ctx.db.add(charge)
    ctx.db.flush()
    return charge


def _order(ctx: Context, charge: Charge) -> PaymentOrder:
    invoice = ctx.db.get_one(Invoice, charge.invoice_id)
    return PaymentOrder(
        customer_id=charge.customer_ref,
        method_id=charge.method_ref,
        kind=charge.method_kind,
        amount=invoice.total,
        currency=invoice.currency,
        description=f"{invoice.title}, {invoice.account_name}",
        reference=str(invoice.invoice_id),
        return_url=charge.return_url,
    )


def _prepare(ctx: Context, driver: Payments, charge: Charge, order: PaymentOrder) -> Payment:
    try:
        payment = driver.prepare_payment(order, charge.key)
    except VendorRefused as refusal:
        payment = Payment(id="", state=PaymentState.FAILED, reason=refusal.words)
    except ProviderError:
        locked_invoice(ctx, charge)
        if charge.remote_id is None:
            apply(ctx, charge, Payment(id="", state=PaymentState.CANCELLED))
        ctx.call_out()
        raise
    locked_invoice(ctx, charge)
    if charge.remote_id:
        return driver.payment(charge.remote_id)
    if charge.stage is Stage.STARTED:
        charge.remote_id = payment.id or None
    return payment
