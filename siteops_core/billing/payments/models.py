from datetime import datetime
from decimal import Decimal
from enum import StrEnum

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.tables import Record, Timestamped
from siteops_core.billing.plans.money import ZERO, Hundredths
from siteops_core.sdk import MethodKind, PaymentState


class Customer(Record):
    """A user, as a processor knows them."""

    __tablename__ = "payment_customers"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.user_id", ondelete="CASCADE"), primary_key=True)
    provider: Mapped[str] = mapped_column(primary_key=True)
    remote_id: Mapped[str]


class SavedMethod(Timestamped, Record):
    __tablename__ = "payment_methods"
    __table_args__ = (UniqueConstraint("provider", "remote_id"),)

    method_id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.user_id", ondelete="CASCADE"), index=True)
    provider: Mapped[str]
    remote_id: Mapped[str]
    customer_ref: Mapped[str]
    kind: Mapped[MethodKind]
    bank_token: Mapped[str | None] = mapped_column(unique=True)
    brand: Mapped[str]
    last4: Mapped[str]
    expires: Mapped[str]
    account_type: Mapped[str]
    pending_setup: Mapped[str | None]
    """Set until a bank account's micro-deposits are confirmed."""
    is_default: Mapped[bool] = mapped_column(default=False)

    @property
    def token(self) -> int | str:
        return self.bank_token or self.method_id

    @property
    def label(self) -> str:
        return f"{self.brand} ending in {self.last4}"


class Stage(StrEnum):
    """In the only order in which a charge moves, so that old news cannot undo newer."""

    STARTED = "started"
    NEEDS_ACTION = PaymentState.NEEDS_ACTION.value
    PROCESSING = PaymentState.PROCESSING.value
    CANCELLED = PaymentState.CANCELLED.value
    FAILED = PaymentState.FAILED.value
    SUCCEEDED = PaymentState.SUCCEEDED.value

    def is_after(self, other: "Stage") -> bool:
        return list(Stage).index(self) > list(Stage).index(other)


OPEN = (Stage.STARTED, Stage.NEEDS_ACTION, Stage.PROCESSING)


class Charge(Timestamped, Record):
    """One try at collecting an invoice. It changes only under its invoice's lock, and an invoice has one open."""

    __tablename__ = "charges"

    charge_id: Mapped[int] = mapped_column(primary_key=True)
    invoice_id: Mapped[int] = mapped_column(ForeignKey("invoices.invoice_id", ondelete="CASCADE"), index=True)
    provider: Mapped[str]
    customer_ref: Mapped[str]
    method_ref: Mapped[str]
    method_kind: Mapped[MethodKind]
    method_label: Mapped[str]
    return_url: Mapped[str]
    """Empty for an automatic payment."""
    key: Mapped[str]
    remote_id: Mapped[str | None] = mapped_column(index=True)
    stage: Mapped[Stage] = mapped_column(default=Stage.STARTED, index=True)
    reason: Mapped[str] = mapped_column(default="")
    paid_the_invoice: Mapped[bool] = mapped_column(default=False)
    is_disputed: Mapped[bool] = mapped_column(default=False)
    refunded_elsewhere: Mapped[Decimal] = mapped_column(Hundredths, default=ZERO, server_default="0")
    """Refunds that failed at the processor, and were then paid another way."""
    method_is_new: Mapped[bool] = mapped_column(default=False)
    """The card was entered for this charge, and is kept only if it pays."""


class Refund(Record):
    """A request to pay money back. It is committed before the processor hears of it."""

    __tablename__ = "refunds"
    __table_args__ = (UniqueConstraint("invoice_id", "reference"),)

    refund_id: Mapped[int] = mapped_column(primary_key=True)
    invoice_id: Mapped[int] = mapped_column(ForeignKey("invoices.invoice_id", ondelete="CASCADE"))
    reference: Mapped[str]
    key: Mapped[str]
    amount: Mapped[Decimal] = mapped_column(Hundredths)
    reason: Mapped[str]
    failures: Mapped[int] = mapped_column(default=0)
    due_at: Mapped[datetime | None] = mapped_column(index=True)
    """Set until the processor has confirmed it."""
