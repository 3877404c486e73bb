"""Hands a finished message to the SMTP server, or, without one, writes it to the data folder."""

import smtplib
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from urllib.parse import unquote, urlsplit

from pydantic import SecretStr, field_validator

from siteops_core.base.clock import now
from siteops_core.base.installation import Installation
from siteops_core.base.settings import CommaList, SettingsGroup

TIMEOUT = 30


class MailSettings(SettingsGroup):
    """Mail"""

    smtp_url: SecretStr = SecretStr("")
    """`smtp://user:password@host:587` or `smtps://…:465`. Without it, mail is written to `mail/` in the data folder."""
    mail_from: str = "SiteOps <siteops@localhost>"
    """The sender of all mail."""
    alert_email: CommaList = []
    """Who gets the operator's alerts. By default every administrator."""

    @field_validator("smtp_url")
    @classmethod
    def _smtp(cls, url: SecretStr) -> SecretStr:
        parts = urlsplit(url.get_secret_value())
        if url.get_secret_value() and not (parts.scheme in ("smtp", "smtps") and parts.hostname and parts.port != 0):
            raise ValueError("must look like smtp://user:password@host:587")
        return url


def transmit(installation: Installation, mail_id: int, recipients: Sequence[str], message: str) -> None:
    settings = installation.configured(MailSettings)
    if settings.smtp_url.get_secret_value():
        options = [] if "".join(recipients).isascii() else ["SMTPUTF8"]
        with smtp_session(settings) as server:
            server.sendmail(settings.mail_from, list(recipients), message.encode(), options)
        return
    folder = installation.settings.data_dir / "mail"
    folder.mkdir(mode=0o700, exist_ok=True)
    draft = folder / f"{now():%Y%m%d-%H%M%S}-{mail_id:06}.part"
    draft.write_bytes(message.encode())
    draft.rename(draft.with_suffix(".eml"))


@contextmanager
def smtp_session(settings: MailSettings) -> Iterator[smtplib.SMTP]:
    """A password is sent only over TLS, or to this machine."""
    url = urlsplit(settings.smtp_url.get_secret_value())
    host, tls = url.hostname or "", ssl.create_default_context()
    is_local = host in ("localhost", "127.0.0.1", "::1")
    if url.scheme == "smtps":
        server: smtplib.SMTP = smtplib.SMTP_SSL(host, url.port or 465, timeout=TIMEOUT, context=tls)
    else:
        server = smtplib.SMTP(host, url.port or 25, timeout=TIMEOUT)
    with server:
        server.ehlo()
        if url.scheme == "smtp" and not is_local and (url.username or server.has_extn("starttls")):
            server.starttls(context=tls)
        if url.username:
            server.login(unquote(url.username), unquote(url.password or ""))
        yield server
