"""A team's shared inbox, which tells us of the mail that it gets."""

from collections.abc import Mapping
from dataclasses import dataclass

from siteops_core.sdk.drivers import Driver, ability


@dataclass(frozen=True, kw_only=True)
class IncomingMail:
    """Anyone can mail an inbox, so nothing in it is to be trusted."""

    id: str = ""
    conversation_id: str = ""
    subject: str
    preview: str = ""
    """The first words of its text."""


class Inbox(Driver):
    """Reads a shared inbox's webhook, and leaves notes on its conversations."""

    kind = "inbox"

    @ability
    def is_signed(self, body: bytes, headers: Mapping[str, str]) -> bool:
        """Whether the vendor sent this webhook. Compare in constant time."""
        raise NotImplementedError

    @ability
    def mail_in(self, body: bytes) -> IncomingMail | None:
        """The mail of which a webhook tells. Any other body, such as the vendor's test, is None."""
        raise NotImplementedError

    @ability
    def text_of(self, mail_id: str) -> str:
        """A mail's whole text, without markup."""
        raise NotImplementedError

    @ability
    def add_note(self, conversation_id: str, title: str, text: str) -> None:
        """Leave plain text for the team. It must not reach the mail's sender."""
        raise NotImplementedError
