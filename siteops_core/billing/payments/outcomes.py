"""What the processor's word on a charge means for its invoice."""

from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.base.mail import Mail
from siteops_core.billing.invoices import ledger
from siteops_core.billing.invoices.models import PAYABLE, Invoice, Status
from siteops_core.billing.payments.methods import make_default
from siteops_core.billing.payments.models import OPEN, Charge, Refund, SavedMethod, Stage
from siteops_core.organization.users.operator import alert_operator
from siteops_core.sdk import Payment, PaymentState


def locked_invoice(ctx: Context, charge: Charge) -> Invoice:
    """It also brings the charge up to date."""
    invoice = ctx.locked(ctx.db.get_one(Invoice, charge.invoice_id))
    ctx.db.refresh(charge)
    return invoice


def apply(ctx: Context, charge: Charge, payment: Payment) -> None:
    """Harmless to repeat, and in any order."""
    invoice, before = locked_invoice(ctx, charge), charge.stage
    if payment.state is PaymentState.PREPARED:
        return
    stage = Stage(payment.state.value)
    if stage.is_after(before) and (before in OPEN or stage is Stage.SUCCEEDED):
        charge.stage, charge.reason = stage, payment.reason
        if stage is Stage.SUCCEEDED:
            _succeeded(ctx, charge, invoice)
        elif stage is Stage.PROCESSING and invoice.status in PAYABLE:
            ledger.hold(ctx, invoice, charge.method_label)
        elif _is_failure(stage, before) and invoice.status in (*PAYABLE, Status.ON_HOLD):
            ledger.fail(ctx, invoice, payment.reason or "The payment was not completed.")
    if charge.paid_the_invoice:
        asked = select(Refund.reason).filter_by(invoice_id=invoice.invoice_id).where(Refund.due_at.is_not(None))
        in_all = min(payment.refunded + charge.refunded_elsewhere, invoice.total)
        reason = ctx.db.scalar(asked.where(Refund.amount == in_all - invoice.refunded))
        ledger.refund(ctx, invoice, in_all, reason or "")
    if payment.disputed and not charge.is_disputed:
        charge.is_disputed = True
        said = f"The payment {payment.id} of {invoice.account_name} is disputed. Answer it at the payment processor."
        alert_operator(ctx, Mail(f"{invoice.title} is disputed", [said], {"Total": invoice.amount}))


def _is_failure(stage: Stage, before: Stage) -> bool:
    return stage is Stage.FAILED or (stage is Stage.CANCELLED and before is Stage.PROCESSING)


def _succeeded(ctx: Context, charge: Charge, invoice: Invoice) -> None:
    if invoice.status not in (*PAYABLE, Status.ON_HOLD):
        said = f"The payment {charge.remote_id} arrived when the invoice was {invoice.status.label.lower()}. Refund it."
        alert_operator(ctx, Mail(f"{invoice.title} got a payment that was not due", [said], {"Total": invoice.amount}))
        return
    charge.paid_the_invoice = True
    ledger.complete(ctx, invoice, charge.method_label)
    used = select(SavedMethod).filter_by(provider=charge.provider, remote_id=charge.method_ref)
    if charge.return_url and (method := ctx.db.scalar(used)):
        make_default(ctx, method)
