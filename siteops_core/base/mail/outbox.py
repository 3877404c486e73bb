"""The outbox: a mail is sent only if its transaction commits, and is tried again until the server takes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from email.parser import HeaderParser
from email.policy import SMTP

import structlog
from sqlalchemy import delete, select
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.deferring import deferred, retry_at
from siteops_core.base.installation import Installation
from siteops_core.base.leases import Lease
from siteops_core.base.mail.composing import Mail, compose
from siteops_core.base.mail.transport import MailSettings, Refusal, transmit
from siteops_core.base.recurring import recurring
from siteops_core.base.tables import EncryptedText, Record
from siteops_core.base.text import storable

log = structlog.get_logger()
GIVE_UP_AFTER = timedelta(days=3)
KEPT_IF_GIVEN_UP = timedelta(days=30)
ON_THE_WIRE = SMTP.clone(refold_source="none")


class OutgoingMail(Record):
    __tablename__ = "outgoing_mail"

    mail_id: Mapped[int] = mapped_column(primary_key=True)
    recipients: Mapped[list[str]]
    message: Mapped[str] = mapped_column(EncryptedText)
    attempts: Mapped[int] = mapped_column(default=0)
    last_error: Mapped[str] = mapped_column(default="")
    due_at: Mapped[datetime | None] = mapped_column(index=True)
    """None once delivery is given up."""
    created_at: Mapped[datetime] = mapped_column(default=now)


@dataclass(frozen=True)
class MailGivenUp:
    subject: str
    reason: str


def send_mail(ctx: Context, to: Sequence[str], mail: Mail) -> None:
    if recipients := list(dict.fromkeys(filter(None, to))):
        message = compose(mail, ctx.installation.configured(MailSettings).mail_from, recipients)
        ctx.db.add(OutgoingMail(recipients=recipients, message=message.as_string(policy=ON_THE_WIRE), due_at=now()))


@deferred("mail", OutgoingMail.due_at)
def deliver_mail(lease: Lease, _: int) -> None:
    """One at a time and in order, since a mail server takes few connections."""
    while not lease.lost.is_set():
        with lease.installation.calling_out() as ctx:
            due = select(OutgoingMail).where(OutgoingMail.due_at <= now()).order_by(OutgoingMail.mail_id)
            if (mail := ctx.db.scalar(due.limit(1))) is None:
                return
            ctx.call_out()
            _note(ctx, mail, transmit(lease.installation, mail.mail_id, mail.recipients, mail.message))


def _note(ctx: Context, mail: OutgoingMail, refusals: dict[str, Refusal]) -> None:
    """Whoever has the mail never gets it again. Those who never will are kept in a row that is given up."""
    if not refusals:
        ctx.db.delete(mail)
    is_late = now() - mail.created_at >= GIVE_UP_AFTER
    lost = {to: each for to, each in refusals.items() if each.is_final or is_late}
    waiting = {to: each for to, each in refusals.items() if to not in lost}
    rows = [mail, OutgoingMail(message=mail.message, created_at=mail.created_at)]
    attempts = mail.attempts + 1
    for left, due_at in ((waiting, retry_at(mail.attempts)), (lost, None)):
        if left:
            ctx.db.add(row := rows.pop(0))
            row.recipients, row.attempts, row.due_at = list(left), attempts, due_at
            row.last_error = storable("; ".join(f"{to}: {each.reason}" for to, each in left.items())[:1000])
            log.warning("mail was not delivered", mail_id=mail.mail_id, error=row.last_error, given_up=not due_at)
            if due_at is None:
                ctx.publish(MailGivenUp(HeaderParser(policy=SMTP).parsestr(mail.message)["Subject"], row.last_error))


@recurring("purge-undelivered-mail", every=timedelta(days=1))
def purge_undelivered_mail(installation: Installation) -> None:
    """Delete mail whose delivery was given up, 30 days after it was written."""
    with installation.writing() as ctx:
        is_old = OutgoingMail.created_at < now() - KEPT_IF_GIVEN_UP
        ctx.db.execute(delete(OutgoingMail).where(OutgoingMail.due_at.is_(None), is_old))
