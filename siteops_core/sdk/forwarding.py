"""Forwarders: vendors that pass a domain's mail on to other addresses."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from siteops_core.sdk.drivers import ability
from siteops_core.sdk.mail import MailService

CATCH_ALL = "*"


@dataclass(frozen=True, kw_only=True)
class Alias:
    id: str
    name: str
    """The part before the @, or `CATCH_ALL`, which gets only the mail that no other alias takes."""
    recipients: Sequence[str]
    priority: int = 0
    expression: str = ""
    """The vendor's own routing rule for the alias, if it uses such rules."""
    description: str = ""
    created_at: datetime | None = None


class Forwarding(MailService):
    """Forwards mail. SiteOps checks names and recipients, and passes back only aliases that `aliases` listed."""

    kind = "forwarding"

    @ability
    def aliases(self, domain: str) -> Sequence[Alias]:
        """Every alias of exactly this domain."""
        raise NotImplementedError

    @ability
    def add_alias(self, domain: str, name: str, recipients: Sequence[str]) -> Alias:
        """Forward one address, or with `CATCH_ALL` the rest."""
        raise NotImplementedError

    @ability
    def change_alias(self, domain: str, alias: Alias, name: str, recipients: Sequence[str]) -> Alias:
        """Give it this name and these recipients, and keep whatever else it has."""
        raise NotImplementedError

    @ability
    def remove_alias(self, domain: str, alias: Alias) -> None:
        """It is no error if the alias is gone already."""
        raise NotImplementedError
