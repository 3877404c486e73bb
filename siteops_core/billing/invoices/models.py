from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from siteops_core.base.caller import Right
from siteops_core.base.clock import now
from siteops_core.base.tables import Record, Timestamped
from siteops_core.billing.formats import Formats
from siteops_core.billing.plans.money import ZERO, Hundredths
from siteops_core.billing.tax.amounts import Tax, Taxed
from siteops_core.organization.activity.recording import Subject


class Status(StrEnum):
    PENDING = "pending"
    ON_HOLD = "on-hold"
    FAILED = "failed"
    COMPLETED = "completed"
    REFUNDED = "refunded"
    CANCELLED = "cancelled"

    @property
    def label(self) -> str:
        return "Pending payment" if self is Status.PENDING else self.replace("-", " ").capitalize()


PAYABLE = (Status.PENDING, Status.FAILED)


class Notice(StrEnum):
    INVOICE = "invoice"
    RECEIPT = "receipt"
    FAILURE = "failure"


class InvoiceLine(Record):
    __tablename__ = "invoice_lines"

    line_id: Mapped[int] = mapped_column(primary_key=True)
    invoice_id: Mapped[int] = mapped_column(ForeignKey("invoices.invoice_id", ondelete="CASCADE"), index=True)
    name: Mapped[str]
    details: Mapped[str]
    quantity: Mapped[str]
    unit_price: Mapped[str]
    """A decimal, as is `quantity`. Both may be finer than hundredths."""
    total: Mapped[Decimal] = mapped_column(Hundredths)


class Invoice(Timestamped, Record):
    """It holds its own copy of every name and address, and outlives its account. Only its state ever changes."""

    __tablename__ = "invoices"
    __table_args__ = (UniqueConstraint("account_id", "settles"),)

    invoice_id: Mapped[int] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(unique=True)
    account_id: Mapped[int | None] = mapped_column(ForeignKey("accounts.account_id", ondelete="SET NULL"))
    account_name: Mapped[str]
    issuer: Mapped[list[str]]
    billed_to: Mapped[list[str]]
    first_day: Mapped[date]
    last_day: Mapped[date]
    currency: Mapped[str]
    total: Mapped[Decimal] = mapped_column(Hundredths)
    lines: Mapped[list[InvoiceLine]] = relationship(order_by=InvoiceLine.line_id)
    taxes: Mapped[list[Any]] = mapped_column(default=list)
    """`total` includes them."""
    lines_include_tax: Mapped[bool] = mapped_column(default=False)
    tax_note: Mapped[str] = mapped_column(default="")
    issuer_tax_number: Mapped[str] = mapped_column(default="")
    customer_tax_number: Mapped[str] = mapped_column(default="")
    locale: Mapped[str] = mapped_column(default="en")

    settles: Mapped[date | None]
    """The renewal that it is the one invoice for. Cancelling frees that for a corrected invoice."""
    status: Mapped[Status] = mapped_column(default=Status.PENDING, index=True)
    failure: Mapped[str] = mapped_column(default="")
    paid_at: Mapped[datetime | None]
    paid_with: Mapped[str] = mapped_column(default="")
    refunded: Mapped[Decimal] = mapped_column(Hundredths, default=ZERO)
    refund_owed: Mapped[Decimal] = mapped_column(Hundredths, default=ZERO, server_default="0")
    """The part of `refunded` that the bank sent back."""
    is_presented: Mapped[bool] = mapped_column(default=False)
    """It has been charged automatically, or else sent to the customer."""
    notice_due: Mapped[Notice | None] = mapped_column(index=True)
    reminded_at: Mapped[datetime | None]
    credit_notes: Mapped[list["CreditNote"]] = relationship(back_populates="invoice", order_by="CreditNote.number")

    @property
    def title(self) -> str:
        return f"Invoice {self.number}"

    @property
    def amount(self) -> str:
        return self.money(self.total)

    @property
    def formats(self) -> Formats:
        return Formats(self.locale)

    @property
    def period(self) -> str:
        return self.formats.span(self.first_day, self.last_day)

    @property
    def taxed(self) -> Taxed:
        return Taxed(self.total, [Tax.model_validate(each) for each in self.taxes])

    def money(self, amount: Decimal) -> str:
        return self.formats.money(amount, self.currency)

    @property
    def subject(self) -> Subject:
        return Subject("invoice", self.invoice_id, self.title, Right.VIEW_BILLING, self.account_id)


class CreditNote(Record):
    """Money that was paid back. It never changes."""

    __tablename__ = "credit_notes"

    credit_note_id: Mapped[int] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(unique=True)
    invoice_id: Mapped[int] = mapped_column(ForeignKey("invoices.invoice_id", ondelete="CASCADE"), index=True)
    total: Mapped[Decimal] = mapped_column(Hundredths)
    taxes: Mapped[list[Any]]
    reason: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
    mail_due_at: Mapped[datetime | None] = mapped_column(index=True)

    invoice: Mapped[Invoice] = relationship(back_populates="credit_notes")

    @property
    def label(self) -> str:
        return f"CN-{self.number}"

    @property
    def taxed(self) -> Taxed:
        return Taxed(self.total, [Tax.model_validate(each) for each in self.taxes])


class InvoiceCounter(Record):
    """A row for invoices and one for credit notes. A database sequence would leave a gap at each rollback."""

    __tablename__ = "invoice_counter"

    counter_id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    last_number: Mapped[int]


class BillingAddress(Record):
    __tablename__ = "billing_addresses"

    user_id: Mapped[int] = mapped_column(
        ForeignKey("users.user_id", ondelete="CASCADE"), primary_key=True, autoincrement=False
    )
    address: Mapped[dict[str, Any]]
