"""Senders: vendors that deliver a site's mail."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from siteops_core.sdk.drivers import ability
from siteops_core.sdk.mail import MailService

SuppressionList = Literal["bounces", "complaints", "unsubscribes"]


@dataclass(frozen=True, kw_only=True)
class SmtpServer:
    host: str
    port: int
    security: Literal["starttls", "tls", "none"]


@dataclass(frozen=True, kw_only=True)
class MailCounts:
    start: datetime
    sent: int
    received: int
    delivered: int
    failed: int
    """Mail that failed permanently. Mail that is only delayed does not count."""


class Sending(MailService):
    """Takes mail by SMTP, and tells what became of it."""

    kind = "sending"

    @ability
    def set_smtp_login(self, domain: str, login: str, password: str) -> SmtpServer:
        """Create the login, which is an address at the domain, or set its password. Returns where it works."""
        raise NotImplementedError

    @ability
    def remove_smtp_login(self, domain: str, login: str) -> None:
        """It is no error if the login is gone already."""
        raise NotImplementedError

    @ability
    def usage(self, domain: str, unit: Literal["day", "month"], count: int) -> Sequence[MailCounts]:
        """The last `count` days or months, in UTC. Quiet ones may be left out."""
        raise NotImplementedError

    @ability
    def suppressions(self, domain: str, listed_in: SuppressionList) -> Sequence[Mapping[str, Any]]:
        """Up to 1,000 addresses that get no more mail, each with at least `address` and `created_at`."""
        raise NotImplementedError

    @ability
    def lift_suppression(self, domain: str, listed_in: SuppressionList, address: str) -> None:
        """Let one address get mail again."""
        raise NotImplementedError
