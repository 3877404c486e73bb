from sqlalchemy import func, select

from siteops_core.base.checks import Lacking, Unwell, check
from siteops_core.base.installation import Installation
from siteops_core.base.mail.outbox import OutgoingMail
from siteops_core.base.mail.transport import MailSettings, smtp_session


@check("mail")
def check_mail(installation: Installation) -> str:
    settings = installation.configured(MailSettings)
    if not settings.smtp_url.get_secret_value():
        folder = installation.settings.data_dir / "mail"
        raise Lacking(f"nobody gets it, alerts included: it is written to {folder}. Set SITEOPS_SMTP_URL.")
    try:
        with smtp_session(settings):
            pass
    except OSError as error:
        raise Unwell(f"the SMTP server did not let us in ({error}). Check SITEOPS_SMTP_URL.") from None
    with installation.reading() as ctx:
        failing = select(func.count(), func.max(OutgoingMail.last_error)).where(OutgoingMail.attempts > 0)
        count, reason = ctx.db.execute(failing.where(OutgoingMail.due_at.is_not(None))).one()
        lost, why = ctx.db.execute(failing.where(OutgoingMail.due_at.is_(None))).one()
    if count:
        raise Unwell(f"{count} mails are being retried: {reason}. Check SITEOPS_MAIL_FROM and the recipients.")
    return "the SMTP server answers." + (f" {lost} mails were given up lately: {why}" if lost else "")
