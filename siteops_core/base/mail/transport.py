"""Hands a finished message to the SMTP server, or, without one, writes it to the data folder."""

import base64
import smtplib
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from urllib.parse import unquote, urlsplit

from pydantic import SecretStr, field_validator

from siteops_core.base.clock import now
from siteops_core.base.history import history_begins
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import chore
from siteops_core.base.settings import CommaList, SettingsGroup

TIMEOUT = 30
TOO_LARGE = 552
"""The size is announced with the sender, so this refusal of the message looks like one of the sender."""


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


@dataclass(frozen=True)
class Refusal:
    reason: str
    is_final: bool = False


def transmit(installation: Installation, mail_id: int, recipients: Sequence[str], message: str) -> dict[str, Refusal]:
    """Returns who did not get it. A refused login or sender is not final, since the operator can mend that."""
    settings = installation.configured(MailSettings)
    refused: dict[str, tuple[int, Any]] | None = None
    try:
        if not settings.smtp_url.get_secret_value():
            _write_to_disk(installation, mail_id, message)
            return {}
        options = [] if "".join(recipients).isascii() else ["SMTPUTF8"]
        with smtp_session(settings) as server:
            try:
                refused = server.sendmail(settings.mail_from, list(recipients), message.encode(), options)
            except smtplib.SMTPRecipientsRefused as error:
                refused = dict.fromkeys(recipients, (421, b"The server hung up.")) | error.recipients
            except smtplib.SMTPDataError as error:
                refused = dict.fromkeys(recipients, (error.smtp_code, error.smtp_error))
            except smtplib.SMTPNotSupportedError:
                later, never = (451, b"Held up by another recipient."), (553, b"The server takes only ASCII addresses.")
                refused = {to: later if to.isascii() else never for to in recipients}
            except smtplib.SMTPSenderRefused as error:
                if error.smtp_code != TOO_LARGE:
                    raise
                refused = dict.fromkeys(recipients, (error.smtp_code, error.smtp_error))
    except (OSError, ValueError) as error:
        if refused is None:  # Otherwise only the goodbye failed.
            return dict.fromkeys(recipients, Refusal(str(error)))
    return {to: Refusal(f"{code} {text.decode(errors='replace')}", code >= 500) for to, (code, text) in refused.items()}


def _write_to_disk(installation: Installation, mail_id: int, message: str) -> None:
    folder = installation.settings.data_dir / "mail"
    folder.mkdir(mode=0o700, exist_ok=True)
    draft = folder / f"{now():%Y%m%d-%H%M%S}-{mail_id:06}.part"
    draft.write_bytes(message.encode())
    draft.rename(draft.with_suffix(".eml"))


@chore(every=timedelta(days=1))
def delete_old_mail_files(installation: Installation) -> None:
    oldest = history_begins(installation).timestamp()
    for file in (installation.settings.data_dir / "mail").glob("[0-9]*-*-*.eml"):
        with suppress(FileNotFoundError):
            if file.stat().st_mtime < oldest:
                file.unlink()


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
            _log_in(server, unquote(url.username), unquote(url.password or ""))
        yield server


def _log_in(server: smtplib.SMTP, username: str, password: str) -> None:
    if (username + password).isascii():
        server.login(username, password)
        return
    # smtplib sends only ASCII, though both mechanisms carry UTF-8.
    server.ehlo_or_helo_if_needed()
    is_plain = "PLAIN" in server.esmtp_features.get("auth", "").upper()
    code, text = server.docmd("AUTH", "PLAIN" if is_plain else "LOGIN")
    for answer in [f"\0{username}\0{password}"] if is_plain else [username, password]:
        if code == 334:
            code, text = server.docmd(base64.b64encode(answer.encode()).decode())
    if code != 235:
        raise smtplib.SMTPAuthenticationError(code, text)
