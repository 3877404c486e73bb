"""A mail's parts as plain text, from which both its HTML and its text form are made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from email.message import EmailMessage
from email.utils import formatdate, make_msgid

from siteops_core.base.templates import render


@dataclass(frozen=True)
class Button:
    label: str
    url: str


@dataclass(frozen=True)
class Attachment:
    filename: str
    media_type: str
    content: bytes


@dataclass(frozen=True)
class Mail:
    subject: str
    paragraphs: Sequence[str] = ()
    facts: Mapping[str, object] = field(default_factory=dict)
    bullets: Sequence[str] = ()
    button: Button | None = None
    html: str | None = None
    """A whole page that is already safe, to send in place of the usual layout. The other parts give the text form."""
    attachments: Sequence[Attachment] = ()
    headers: Mapping[str, str] = field(default_factory=dict)


def compose(mail: Mail, sender: str, recipients: Sequence[str]) -> EmailMessage:
    message = EmailMessage()
    message["From"] = sender
    message["To"] = ", ".join(recipients)
    message["Date"] = formatdate(usegmt=True)
    message["Message-ID"] = make_msgid(domain=message["From"].addresses[0].domain or "localhost")
    for name, value in {"Subject": mail.subject, **mail.headers}.items():
        # The library decodes "=?...?=" in a value, by which a name could smuggle in a line break.
        line = " ".join(value.split()).replace("=?", "= ?")
        if name.startswith("List-") and line.isascii():
            message.set_raw(name, line)  # Folding would encode a long URL, and mail clients would not see it.
        else:
            message[name] = line
    message.set_content(render("base/mail/mail.txt", mail=mail), cte="quoted-printable")
    html = mail.html or render("base/mail/mail.html", mail=mail)
    message.add_alternative(html, subtype="html", cte="quoted-printable")
    for attachment in mail.attachments:
        maintype, subtype = attachment.media_type.split("/")
        message.add_attachment(attachment.content, maintype=maintype, subtype=subtype, filename=attachment.filename)
    return message
