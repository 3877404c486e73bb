"""Mail to whoever runs this installation."""

from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.base.mail import Mail, send_mail
from siteops_core.base.mail.outbox import MailGivenUp
from siteops_core.base.mail.transport import MailSettings
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record
from siteops_core.organization.users.models import User


def alert_operator(ctx: Context, mail: Mail) -> None:
    chosen = ctx.installation.configured(MailSettings).alert_email
    send_mail(ctx, chosen or ctx.db.scalars(select(User.email).where(User.is_admin)).all(), mail)


@subscriber
def tell_of_lost_mail(ctx: Context, lost: MailGivenUp) -> None:
    record(ctx, Subject("mail", None, lost.subject), Action.FAILED, f"A mail was not delivered. {lost.reason}")
