"""What an import is going to add. A reader makes the plan and checks every row, before anything is written."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from siteops_core.base.context import Context
from siteops_core.base.database import number_in_advance
from siteops_core.base.errors import BadRequest, Problem, invalid_input
from siteops_core.organization.accounts.models import Account
from siteops_core.sdk import ProviderError
from siteops_core.sites.environments import add_environment
from siteops_core.sites.lifecycle import new_site, store_sites
from siteops_core.sites.models import Environment, Site, SiteStatus
from siteops_core.sites.onboarding.models import ImportedAccount
from siteops_core.sites.schemas import NewEnvironment, NewSite

MOST_FAULTS_SHOWN = 50
BATCH = 500
NOT_YET_KNOWN = 1
"""Stands for a site's account id until the account has been made."""


@dataclass(eq=False)
class PlannedAccount:
    name: str
    account_id: int | None = None
    """None for one that is new."""
    source: str = ""
    columns: dict[str, Any] = field(default_factory=dict)


@dataclass
class PlannedSite:
    row: str
    new: NewSite
    payer: PlannedAccount
    customer: PlannedAccount
    shared_with: list[PlannedAccount] = field(default_factory=list)
    status: SiteStatus = SiteStatus.ACTIVE
    token: str = ""
    details: dict[str, Any] = field(default_factory=dict)
    readings: dict[str, dict[str, Any]] = field(default_factory=dict)
    """More columns, by environment name."""
    rules: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Update rules, by environment name."""


@dataclass(frozen=True)
class RulesImported:
    environment: Environment
    rules: dict[str, Any]


@dataclass
class Plan:
    accounts: list[PlannedAccount] = field(default_factory=list)
    sites: list[PlannedSite] = field(default_factory=list)
    environments: list[tuple[int, NewEnvironment, dict[str, Any]]] = field(default_factory=list)
    """For sites that are here already."""
    already_here: int = 0
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def new_account(self, name: str, source: str = "", **columns: Any) -> PlannedAccount:
        self.accounts.append(account := PlannedAccount(name, None, source, columns))
        return account

    @contextmanager
    def checking(self, row: str) -> Iterator[None]:
        """Notes a refusal and goes on, so that one run names every wrong row."""
        try:
            yield
        except ValidationError as error:
            self.faults.append(f"{row}: {invalid_input(error).message}")
        except (Problem, ProviderError) as error:
            self.faults.append(f"{row}: {error}")

    def refuse_if_faulty(self) -> None:
        if self.faults:
            more = len(self.faults) - MOST_FAULTS_SHOWN
            lines = [*self.faults[:MOST_FAULTS_SHOWN], *([f"and {more:,} more"] if more > 0 else [])]
            raise BadRequest("\n".join(["Nothing was imported. Correct these, and run it again:", *lines]))


def carry_out(ctx: Context, plan: Plan, advance: Callable[[int], object]) -> dict[int, str]:
    """Returns the name of each new environment, by its id."""
    added: dict[int, str] = {}

    def note(environment: Environment, rules: dict[str, Any] | None) -> None:
        added[environment.environment_id] = environment.label
        if rules:
            ctx.publish(RulesImported(environment, rules))

    number_in_advance(ctx.db)
    accounts = [Account(name=each.name, **each.columns) for each in plan.accounts]
    ctx.db.add_all(accounts)
    ctx.db.flush()
    for planned, account in zip(plan.accounts, accounts, strict=True):
        planned.account_id = account.account_id
        if planned.source:
            ctx.db.add(ImportedAccount(source=planned.source, account_id=account.account_id))
    for start in range(0, len(plan.sites), BATCH):
        sites = []
        for each in plan.sites[start : start + BATCH]:
            with plan.checking(each.row):
                sites.append((_built(ctx, each), [partner.account_id or 0 for partner in each.shared_with]))
        plan.refuse_if_faulty()
        store_sites(ctx, sites)
        for each, (site, _) in zip(plan.sites[start : start + BATCH], sites, strict=True):
            for environment in site.environments:
                note(environment, each.rules.get(environment.environment))
        advance(len(sites))
    for site_id, new, rules in plan.environments:
        site = ctx.db.get_one(Site, site_id)
        note(add_environment(ctx, site, new.environment, new.model_dump(), login_is_trusted=True), rules)
        advance(1)
    return added


def _built(ctx: Context, planned: PlannedSite) -> Site:
    accounts = {"account_id": planned.payer.account_id, "customer_id": planned.customer.account_id}
    site = new_site(ctx, planned.new.model_copy(update=accounts), login_is_trusted=True)
    site.status, site.token = planned.status, planned.token
    for environment in site.environments:
        for name, value in planned.readings.get(environment.environment, {}).items():
            setattr(environment, name, value)
    site.details |= planned.details
    return site
