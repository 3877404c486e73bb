from typing import Annotated, Any

from pydantic import Field, model_validator

from siteops_core.base.schemas import BlankIsNone, Id, Input, Name, OneOrMany, OptionalId, Reply, Text, unwrapped
from siteops_core.sites.fields import SiteName, Slug, Variables
from siteops_core.sites.replies import Said, SiteSummary, VariableRecord
from siteops_core.sites.schemas import AddedEnvironment
from siteops_core.sites.sharing.schemas import SiteAccounts


class Identity(Input):
    name: Annotated[SiteName | None, BlankIsNone] = None
    site: Annotated[Slug | None, BlankIsNone] = None
    """The slug."""
    provider: Annotated[Name | None, BlankIsNone] = None
    provider_id: OptionalId = None
    """The provider row. Empty stands for the operator's connection."""
    provider_site_id: Text = ""
    """The site's `remote_id` there."""
    key: OptionalId = None
    """Empty goes back to the main key."""


class IdentityChanged(Said):
    site: SiteSummary


class EnvironmentEdit(AddedEnvironment):
    environment_id: OptionalId = None
    """Without it, the environment is the one that `environment` names, by default Staging. It is added if new."""


class SiteEdit(Identity, SiteAccounts):
    """Fields that are left out stay as they are."""

    site_id: Id
    environment_vars: Variables = []
    environments: Annotated[list[EnvironmentEdit] | None, Field(max_length=20)] = None
    """The whole set: one that is left out is removed, unless it is Production."""


class SiteEdits(Input):
    value: Annotated[list[SiteEdit], Field(max_length=5000), OneOrMany]
    """One site, or a list."""
    is_list: bool = Field(default=False, exclude=True, json_schema_extra={"readOnly": True})

    @model_validator(mode="before")
    @classmethod
    def _noting_its_form(cls, sent: Any) -> Any:
        if isinstance(sent, list):
            sent = {"value": [unwrapped(each, "value") for each in sent]}
        return sent | {"is_list": isinstance(sent.get("value"), list)} if isinstance(sent, dict) else sent


class SiteEdited(Said):
    site_id: int


class DomainQuery(Input):
    domain: Annotated[str, Field(max_length=2000)] = ""


class FoundSite(Reply):
    site_id: int
    environment_id: int
    environment: str
    name: str
    home_url: str
    ssh_connection: str
    home_directory: str
    environment_vars: list[VariableRecord]
