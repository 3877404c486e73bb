"""The outbox: a mail is sent only if its transaction commits, and is tried again until the server takes it."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from email.policy import SMTP

import structlog
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.installation import Installation
from siteops_core.base.mail.composing import Mail, compose
from siteops_core.base.mail.transport import MailSettings, transmit
from siteops_core.base.recurring import chore, recurring
from siteops_core.base.tables import EncryptedText, Record

log = structlog.get_logger()
SENDING_TAKES_AT_MOST = timedelta(minutes=5)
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
    due_at: Mapped[datetime | None] = mapped_column(default=now, index=True)
    """None once delivery is given up."""
    created_at: Mapped[datetime] = mapped_column(default=now)


def send_mail(ctx: Context, to: Sequence[str], mail: Mail) -> None:
    if recipients := list(dict.fromkeys(filter(None, to))):
        message = compose(mail, ctx.installation.configured(MailSettings).mail_from, recipients)
        ctx.db.add(OutgoingMail(recipients=recipients, message=message.as_string(policy=ON_THE_WIRE)))


@chore(every=timedelta(seconds=1))
def deliver_mail(installation: Installation) -> None:
    with installation.reading() as ctx:
        due = select(OutgoingMail.mail_id).where(OutgoingMail.due_at <= now()).order_by(OutgoingMail.mail_id)
        mail_ids = ctx.db.scalars(due).all()
    for mail_id in mail_ids:
        _deliver(installation, mail_id)


def _deliver(installation: Installation, mail_id: int) -> None:
    this = update(OutgoingMail).where(OutgoingMail.mail_id == mail_id)
    with installation.writing() as ctx:
        claim = this.where(OutgoingMail.due_at <= now()).values(due_at=now() + SENDING_TAKES_AT_MOST)
        mail = ctx.db.scalar(claim.returning(OutgoingMail))
    if mail is None:
        return
    try:
        transmit(installation, mail_id, mail.recipients, mail.message)
    except OSError as error:
        log.warning("mail was not delivered", mail_id=mail_id, attempts=mail.attempts + 1, error=str(error))
        pause = timedelta(seconds=min(3600, 5 * 2 ** min(mail.attempts, 10)))
        due_at = now() + pause if now() - mail.created_at < GIVE_UP_AFTER else None
        with installation.writing() as ctx:
            ctx.db.execute(this.values(attempts=mail.attempts + 1, last_error=str(error), due_at=due_at))
    else:
        with installation.writing() as ctx:
            ctx.db.execute(delete(OutgoingMail).where(OutgoingMail.mail_id == mail_id))


@recurring("purge-undelivered-mail", every=timedelta(days=1))
def purge_undelivered_mail(installation: Installation) -> None:
    """Delete mail whose delivery was given up, 30 days after it was written."""
    with installation.writing() as ctx:
        is_old = OutgoingMail.created_at < now() - KEPT_IF_GIVEN_UP
        ctx.db.execute(delete(OutgoingMail).where(OutgoingMail.due_at.is_(None), is_old))
