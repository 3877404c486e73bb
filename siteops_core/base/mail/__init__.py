"""Outgoing mail: written to an outbox in the sender's transaction, and delivered by a worker."""

from siteops_core.base.mail.composing import Attachment, Button, Mail
from siteops_core.base.mail.outbox import send_mail

__all__ = ["Attachment", "Button", "Mail", "send_mail"]
