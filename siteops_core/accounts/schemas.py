from dataclasses import dataclass
from typing import Any

from pydantic import Field

from siteops_core.base.schemas import Input, Name, Reply


class NewAccount(Input):
    name: Name


class AccountAdded(Reply):
    account_id: int


class Metrics(Reply):
    sites: int = 0
    users: int = 0
    domains: int = 0
    outstanding_invoices: int = 0


class AccountListing(Reply):
    account_id: int
    name: str
    billing_user_id: int | None
    defaults: dict[str, Any]
    """Empty below the `full` level, as is `plan_name`."""
    metrics: Metrics = Field(default_factory=Metrics)
    plan_name: str
    filtered: bool = True


@dataclass(frozen=True)
class CountingMetrics:
    """Published before accounts are shown. Each feature fills in its count of what the caller reaches."""

    by_account: dict[int, Metrics]
