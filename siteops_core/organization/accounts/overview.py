"""An account's page, and the queries for the parts that higher areas have."""

from dataclasses import dataclass
from typing import Any

from pydantic import Field

from siteops_core.base.queries import Query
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


# Whoever calls these has checked who may see the answer.
account_plan: Query[[Account], dict[str, Any]] = Query()
account_invoices: Query[[Account], list[Any]] = Query()
account_domains: Query[[int], list[AccountDomain]] = Query()


@dataclass(frozen=True)
class DeletingAccount:
    """Published before an account is deleted. A subscriber may refuse."""

    account: Account
