from typing import Annotated

from pydantic import Field

from siteops_core.base.schemas import Ids, Input, OptionalId, Reply
from siteops_core.organization.accounts.models import Level
from siteops_core.organization.accounts.overview import AccountDomain
from siteops_core.organization.accounts.schemas import AccountIds, Metrics
from siteops_core.sites.replies import AccountName, Said, SiteSummary


class SiteAccounts(Input):
    account_id: OptionalId = None
    """Who pays. Empty keeps it."""
    customer_id: OptionalId = None
    """Empty clears it."""
    shared_with: AccountIds = []
    """Replaces the shares."""


class AccountsAssigned(Said):
    site: SiteSummary
    shared_with: list[AccountName]


class NewShares(Input):
    site_ids: Annotated[Ids, Field(min_length=1)]
    account_ids: Annotated[AccountIds, Field(min_length=1, max_length=100)]


class SharesAdded(Said):
    added: int


class Guest(Input):
    email: str = ""


class Grant(Guest):
    """One or more of the three."""

    user_id: OptionalId = None
    account_ids: Annotated[AccountIds, Field(max_length=100)] = []
    """Accounts of the caller's to share the site with."""


class InvitedSite(Reply):
    site_id: int
    name: str


class SiteInvitePreview(Reply):
    """Counts and lists hold only what the caller reaches in that account."""

    site_name: str
    account_name: str
    total_sites: int
    total_domains: int
    has_account_access: bool
    sites_list: list[InvitedSite]
    domains_list: list[AccountDomain]


class InvitingAccount(Reply):
    account_id: int
    name: str
    metrics: Metrics


class InvitePreview(Reply):
    """What the invite's level would show."""

    account: InvitingAccount
    level: Level
    sites: list[InvitedSite]
    domains: list[AccountDomain]
