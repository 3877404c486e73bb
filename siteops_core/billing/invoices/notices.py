"""Mail about invoices.

A notice is marked on the invoice in the transaction that causes it, and written afterwards, so that no lock is held
while its PDF is drawn. `send_due_notices` makes up for a process that died in between.
"""

from dataclasses import replace
from datetime import timedelta

from sqlalchemy import ColumnElement, select, update

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.deferring import deferred
from siteops_core.base.installation import Installation
from siteops_core.base.leases import Lease
from siteops_core.base.mail import Attachment, Button, Mail, send_mail
from siteops_core.base.recurring import for_each
from siteops_core.base.stored_values import public_url
from siteops_core.billing.invoices.addresses import billing_recipients
from siteops_core.billing.invoices.fonts import FontMissing
from siteops_core.billing.invoices.models import PAYABLE, CreditNote, Invoice, Notice
from siteops_core.billing.invoices.pdf import credit_note_pdf, file_name, invoice_pdf, payment_note
from siteops_core.organization.accounts.models import Account
from siteops_core.organization.users.operator import alert_operator

REMIND_AFTER = timedelta(days=30)


def invoice_page(ctx: Context, invoice: Invoice) -> str:
    return f"{public_url(ctx)}/#/invoices/{invoice.invoice_id}"


def announce(ctx: Context, invoice: Invoice, notice: Notice) -> None:
    invoice.notice_due, invoice_id = notice, invoice.invoice_id
    ctx.after_commit(lambda: for_each(ctx.installation, _send, [invoice_id]))


def send_due_notices(installation: Installation) -> list[Exception]:
    with installation.reading() as ctx:
        due = ctx.db.scalars(select(Invoice.invoice_id).where(Invoice.notice_due.is_not(None))).all()
    return for_each(installation, _send, due)


def _send(ctx: Context, invoice_id: int) -> None:
    invoice = ctx.db.get_one(Invoice, invoice_id)
    if (notice := invoice.notice_due) is None:
        return
    recipients, mail, warning = billing_recipients(ctx, invoice.account_id), _mail(ctx, invoice, notice), None
    try:
        mail = replace(mail, attachments=[Attachment(file_name(invoice), "application/pdf", invoice_pdf(ctx, invoice))])
    except FontMissing as missing:
        warning = Mail(f"{invoice.title} was mailed without its PDF", [missing.message])
    if ctx.locked(invoice).notice_due is notice:
        invoice.notice_due = None
        send_mail(ctx, recipients, mail)
        if warning:
            alert_operator(ctx, warning)


def _mail(ctx: Context, invoice: Invoice, notice: Notice) -> Mail:
    facts = {
        "Account": invoice.account_name,
        "Period": invoice.period,
        "Total": invoice.amount,
    }
    which, page = f"invoice {invoice.number} from {invoice.issuer[0]}", invoice_page(ctx, invoice)
    if notice is Notice.RECEIPT:
        said = f"Thank you. We have received {invoice.amount}." if invoice.total else "There is nothing to pay."
        facts |= {"Paid with": invoice.paid_with} if invoice.paid_with else {}
        return Mail(f"Receipt for {which}", [said], facts, button=Button("View invoice", page))
    if notice is Notice.FAILURE:
        subject = f"Payment failed for {which}"
        paragraphs = [f"We could not collect {invoice.amount}. {invoice.failure}", "The invoice is still open."]
    else:
        subject, paragraphs = f"New {which}", [f"{invoice.amount} is due for {invoice.account_name}."]
    paragraphs += filter(None, [payment_note(ctx)])
    return Mail(subject, paragraphs, facts, button=Button("View and pay", page))


@deferred("credit-note", CreditNote.mail_due_at, by=CreditNote.credit_note_id)
def mail_credit_note(lease: Lease, credit_note_id: int) -> None:
    with lease.installation.calling_out() as ctx:
        invoice = (note := ctx.db.get_one(CreditNote, credit_note_id)).invoice
        said = [f"We have refunded {invoice.money(note.total)} of invoice {invoice.number}.", note.reason]
        button = Button("View invoice", invoice_page(ctx, invoice))
        mail = Mail(f"Credit note {note.label} from {invoice.issuer[0]}", list(filter(None, said)), button=button)
        try:
            pdf = Attachment(f"{note.label}.pdf", "application/pdf", credit_note_pdf(ctx, note))
            mail = replace(mail, attachments=[pdf])
        except FontMissing as missing:
            alert_operator(ctx, Mail(f"Credit note {note.label} was mailed without its PDF", [missing.message]))
        note.mail_due_at = None
        send_mail(ctx, billing_recipients(ctx, invoice.account_id), mail)


def send_reminders(installation: Installation) -> list[Exception]:
    """One mail to each account with an invoice unpaid for 30 days, and again every 30 days."""
    with installation.reading() as ctx:
        account_ids = ctx.db.scalars(select(Invoice.account_id).where(_needs_reminder()).distinct()).all()
    return for_each(installation, _remind, filter(None, account_ids))


def _needs_reminder() -> ColumnElement[bool]:
    long_ago = now() - REMIND_AFTER
    is_overdue = Invoice.status.in_(PAYABLE) & (Invoice.created_at < long_ago)
    return is_overdue & (Invoice.reminded_at.is_(None) | (Invoice.reminded_at < long_ago))


def _remind(ctx: Context, account_id: int) -> None:
    ctx.locked(ctx.db.get_one(Account, account_id))
    own = select(Invoice).where(Invoice.account_id == account_id, Invoice.status.in_(PAYABLE)).order_by(Invoice.number)
    if ctx.db.scalar(own.where(_needs_reminder())) is None:
        return
    unpaid = ctx.db.scalars(own).all()
    for each in unpaid:
        each.reminded_at = now()
    mail = Mail(
        f"Unpaid invoices for {unpaid[-1].account_name}",
        ["These invoices are still open.", *filter(None, [payment_note(ctx)])],
        bullets=[f"{each.title} of {each.formats.day(each.created_at)}: {each.amount}" for each in unpaid],
        button=Button("View and pay", invoice_page(ctx, unpaid[0])),
    )
    send_mail(ctx, billing_recipients(ctx, account_id), mail)


def remind_again(ctx: Context, account_id: int) -> None:
    unpaid = update(Invoice).where(Invoice.account_id == account_id, Invoice.status.in_(PAYABLE))
    ctx.db.execute(unpaid.values(reminded_at=None))
