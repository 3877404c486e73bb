"""Mail to whoever runs this installation."""

from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.base.mail import Mail, send_mail
from siteops_core.base.mail.transport import MailSettings
from siteops_core.organization.users.models import User


def alert_operator(ctx: Context, mail: Mail) -> None:
    chosen = ctx.installation.configured(MailSettings).alert_email
    send_mail(ctx, chosen or ctx.db.scalars(select(User.email).where(User.is_admin)).all(), mail)
