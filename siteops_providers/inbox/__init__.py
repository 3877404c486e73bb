import hashlib
import hmac
import html
import re
from collections.abc import Mapping
from urllib.parse import quote

import nh3
from pydantic import Field, SecretStr, ValidationError

from siteops_core import sdk
from siteops_core.sdk import Driver, IncomingMail, Values, hookimpl

LONGEST_NOTE = 3000
"""Missive takes 8,000 characters, and escaping may double the text."""
_MARKDOWN = re.compile(r"[\\`*_\[\]<>]")


class Secrets(Values):
    signing_secret: SecretStr = Field(min_length=1)
    """The secret of the rule that calls the webhook."""
    api_key: SecretStr
    """A user's API token."""


class Message(Values):
    id: str = ""
    subject: str | None = None
    preview: str | None = None


class Conversation(Values):
    id: str = ""


class Webhook(Values):
    conversation: Conversation | None = None
    latest_message: Message | None = None
    message: Message | None = None


class Inbox(sdk.Inbox):
    """Missive."""

    slug = "inbox"
    base_url = "https://public.missiveapp.com/v1"
    Credentials = Secrets
    credentials: Secrets

    def headers(self) -> Mapping[str, str]:
        return {"Authorization": f"Bearer {self.credentials.api_key.get_secret_value()}"}

    def verify(self) -> None:
        self.http.get("organizations").read(list[Values], "organizations")

    def is_signed(self, body: bytes, headers: Mapping[str, str]) -> bool:
        digest = hmac.new(self.credentials.signing_secret.get_secret_value().encode(), body, hashlib.sha256)
        return hmac.compare_digest(
            headers.get("X-Hook-Signature", "").encode(), f"sha256={digest.hexdigest()}".encode()
        )

    def mail_in(self, body: bytes) -> IncomingMail | None:
        try:
            webhook = Webhook.model_validate_json(body)
        except ValidationError:
            return None
        latest, other = webhook.latest_message or Message(), webhook.message or Message()
        if not (subject := latest.subject or other.subject):
            return None
        return IncomingMail(
            id=latest.id or other.id,
            conversation_id=webhook.conversation.id if webhook.conversation else "",
            subject=subject,
            preview=other.preview or latest.preview or "",
        )

    def text_of(self, mail_id: str) -> str:
        markup = self.http.get(f"messages/{quote(mail_id, safe='')}").read(str, "messages", "body")
        # The space keeps the words of two paragraphs apart.
        return " ".join(html.unescape(nh3.clean(markup.replace("<", " <"), tags=set())).split())

    def add_note(self, conversation_id: str, title: str, text: str) -> None:
        post = {
            "conversation": conversation_id,
            "username": "SiteOps",
            "markdown": _MARKDOWN.sub(r"\\\g<0>", text[:LONGEST_NOTE]),
            "notification": {"title": title, "body": text[:200]},
        }
        self.http.post("posts", json={"posts": post})


@hookimpl
def siteops_drivers() -> list[type[Driver]]:
    return [Inbox]
