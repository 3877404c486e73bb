import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, StringConstraints

from siteops_core.base.host_names import as_punycode
from siteops_core.base.schemas import (
    Done,
    Flag,
    Id,
    Input,
    Name,
    NumberAsText,
    OneOrMany,
    OptionalId,
    Reply,
    Text,
    TimeText,
    if_given,
)
from siteops_core.hosting.models import Status
from siteops_core.organization.accounts.schemas import AccountIds
from siteops_core.sdk import VerificationRecord
from siteops_core.sites.fields import EnvironmentName
from siteops_core.sites.models import STAGING
from siteops_core.sites.replies import EnvironmentRecord


def _host_name(text: str) -> str:
    name = re.sub(r"^https?://|\.?(/.*)?$", "", text.lower())
    try:
        name = as_punycode(name)
    except UnicodeError:
        name = ""
    if text and not re.fullmatch(r"([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z0-9-]{2,}", name):
        raise ValueError("must be a domain name")
    return name


RemoteId = Annotated[Name, NumberAsText]


class WantedSite(Input):
    model_config = ConfigDict(extra="allow")  # A driver adds fields of its own to the list that these come from.

    remote_id: RemoteId


class Import(Input):
    account_id: Id
    sites: Annotated[list[WantedSite], Field(min_length=1, max_length=1000)]
    """Items of the list of remote sites. Only their ids count."""


class Order(Input):
    name: Annotated[Name, StringConstraints(min_length=5, max_length=32)]
    domain: Annotated[Text, AfterValidator(_host_name)] = ""
    datacenter: Text = ""
    clone_site_id: Text = ""
    """The remote id of a site on the same connection, to copy."""
    provider_id: OptionalId = None
    """By default the operator's connection, or else the caller's own."""
    account_id: Id
    customer_id: OptionalId = None
    shared_with: AccountIds = []


class NewHostedSite(Input):
    site: Order


class Deploy(Input):
    site_id: Id
    force: Flag = False
    """Go on although production has newer data."""


class RemoteSync(Input):
    dry_run: Flag = False


class EnvironmentToConnect(Input):
    environment: Annotated[EnvironmentName, BeforeValidator(lambda value: value or STAGING)] = STAGING


class NewHostname(Input):
    domain_name: Annotated[Name, AfterValidator(_host_name)]
    is_wildcardless: Flag = False


class ChosenHostnames(Input):
    domain_ids: Annotated[list[RemoteId], Field(min_length=1, max_length=100), OneOrMany]


class ChosenHostname(Input):
    domain_id: RemoteId


class HostnameOfSite(ChosenHostname):
    site_id: Id


class PrimaryHostname(ChosenHostname):
    run_search_and_replace: bool = True


class ActionsQuery(Input):
    finished: Flag = False
    """Also list the actions that have ended, which are kept for 30 days."""


class ListedSite(Reply):
    """A driver may add fields."""

    model_config = ConfigDict(extra="allow")

    remote_id: str
    name: str
    label: str
    status: str


class NotImported(Reply):
    remote_id: str
    error: str


class Imported(Done):
    imported: int
    skipped: int
    message: str
    site_ids: list[int]
    failed: list[NotImported]


class Change(Reply):
    environment: str
    field: str
    before: str
    after: str


class SyncReport(Reply):
    status: Literal["in-sync", "updated", "skipped"]
    message: str
    changes: list[Change] = []
    warnings: list[str] = []
    environments: list[EnvironmentRecord] | None = if_given()


class ConnectReport(Reply):
    status: Literal["connected", "exists", "none", "skipped"]
    message: str
    environments: list[EnvironmentRecord] | None = if_given()


class ShownHostname(Reply):
    id: str
    name: str
    is_primary: bool
    is_active: bool
    """Nothing is left to verify."""
    verification_records: list[VerificationRecord]


class Started(Reply):
    operation_id: str
    """The vendor's. It is empty if the work is already done, or the vendor has yet to take it."""
    message: str
    provider_action_id: int | None = if_given()
    requested: bool | None = if_given()
    """True when a new site is beyond the account's plan. Nothing was started, and the operator has a site request."""


class ActionDetails(Reply):
    command: str
    step: str
    message: str
    name: str
    site_id: int | None


class ShownAction(Reply):
    provider_action_id: int
    provider_id: int | None
    user_id: int
    provider_key: str
    status: Status
    action: ActionDetails
    created_at: TimeText
    updated_at: TimeText
