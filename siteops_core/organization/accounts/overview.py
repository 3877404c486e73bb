"""An account's page, and the events by which other features fill in their parts of it."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import Field

from siteops_core.base.caller import Right
from siteops_core.base.schemas import Reply, TimeText, if_given
from siteops_core.organization.accounts.models import Account, Level
from siteops_core.organization.accounts.schemas import Metrics


class AccountFacts(Reply):
    account_id: int
    name: str
    metrics: Metrics
    plan: dict[str, Any] = Field(default_factory=dict)
    """Empty below the `full` level, as is `defaults`."""
    defaults: dict[str, Any] = Field(default_factory=dict)


class Member(Reply):
    user_id: int
    name: str
    email: str
    level: Level


class OpenInvite(Reply):
    invite_id: int
    email: str
    level: Level
    created_at: TimeText


class SiteUsage(Reply):
    site_id: int
    name: str
    storage: int
    visits: int


class AccountDomain(Reply):
    domain_id: int
    name: str


class UsageBreakdown(Reply):
    sites: list[SiteUsage] = Field(default_factory=list)
    maintenance_sites: list[SiteUsage] = Field(default_factory=list)
    """Sites on a customer's own provider connection. They do not count toward the plan's limits."""
    total: list[str] = Field(default_factory=list)
    """A line about storage and one about visits."""


class AccountOverview(Reply):
    """Parts beyond the caller's level are empty."""

    account: AccountFacts
    level: Level
    owner: bool
    users: list[Member] = Field(default_factory=list)
    invites: list[OpenInvite] = Field(default_factory=list)
    sites: list[SiteUsage] = Field(default_factory=list)
    domains: list[AccountDomain] = Field(default_factory=list)
    timeline: list[Any] = Field(default_factory=list)
    usage_breakdown: UsageBreakdown = Field(default_factory=UsageBreakdown)
    invoices: list[Any] | None = if_given()


@dataclass(frozen=True)
class ShowingAccount:
    """Published before an account is shown. `timeline` and `invoices` are for holders of `Right.VIEW_BILLING`."""

    account: Account
    rights: frozenset[Right]
    overview: AccountOverview


@dataclass(frozen=True)
class ListingDomains:
    """Asks for all domains that an account's members reach, by name. The publisher has checked who may see them."""

    account_id: int
    domains: list[AccountDomain] = field(default_factory=list)


@dataclass(frozen=True)
class DeletingAccount:
    """Published before an account is deleted. A subscriber may refuse."""

    account: Account
