"""What clients send about sites and environments."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from siteops_core.base.schemas import Flag, Id, Ids, Input, Name, OptionalId, Text, unwrapped
from siteops_core.organization.accounts.schemas import AccountIds
from siteops_core.sites.fields import (
    Address,
    EnvironmentName,
    Password,
    Port,
    Program,
    Protocol,
    QueueName,
    SiteName,
    Slug,
    SlugList,
    Variables,
)
from siteops_core.sites.models import DEFAULT_QUEUE, PRODUCTION


class Connection(Input):
    address: Address = ""
    port: Port = 22
    protocol: Protocol = "sftp"
    username: Text = ""
    password: Password = ""
    home_directory: Annotated[Text, Field(max_length=1000)] = ""
    """Where the site lies: absolute, or from the login's own folder."""
    php_path: Program = ""
    """The PHP program for this environment: a name on the login's PATH, or an absolute path. If empty, one is found."""
    database_username: Text = ""
    database_password: Password = ""


class EnvironmentSettings(Connection):
    monitor_enabled: Flag = False
    updates_enabled: Flag = True
    updates_exclude_plugins: SlugList = []
    updates_exclude_themes: SlugList = []
    offload_enabled: Flag = False
    offload_provider: Text = ""
    offload_bucket: Text = ""
    offload_path: Text = ""
    offload_access_key: Password = ""
    offload_secret_key: Password = ""


class NewEnvironment(EnvironmentSettings):
    """Production is monitored unless `monitor_enabled` says otherwise."""

    environment: EnvironmentName

    @model_validator(mode="after")
    def _monitored(self) -> Self:
        if "monitor_enabled" not in self.model_fields_set:
            self.monitor_enabled = self.environment == PRODUCTION
        return self


class AddedEnvironment(EnvironmentSettings):
    environment: Annotated[EnvironmentName | None, BeforeValidator(lambda value: value or None)] = None


class NewSite(Input):
    """The fields may also be wrapped, as `{"site": {...}}`."""

    name: SiteName
    site: Slug
    account_id: Id
    provider: Name
    environments: Annotated[list[NewEnvironment], Field(min_length=1, max_length=20)]
    customer_id: OptionalId = None
    """Without one, an account named after the site is made."""
    provider_id: OptionalId = None
    provider_site_id: Text = ""
    shared_with: AccountIds = []
    key: OptionalId = None
    """The id of the SSH key to log in with. By default the main key."""
    queue: QueueName = DEFAULT_QUEUE
    environment_vars: Variables = []

    @model_validator(mode="before")
    @classmethod
    def _unwrapped(cls, value: Any) -> Any:
        return unwrapped(value, "site")


BackupInterval = Literal["weekly", "daily", "12-hours", "6-hours", "1-hour"]


class BackupSettings(Input):
    active: Flag = True
    interval: BackupInterval = "daily"
    mode: Literal["direct", "local"] = "direct"


class SiteDetails(Input):
    """Keys that are not listed here are kept as they are sent."""

    model_config = ConfigDict(extra="allow")

    removed: Flag = False
    """Removal has been asked for. The only key that a customer may write."""
    key: OptionalId = None
    queue: QueueName = DEFAULT_QUEUE
    environment_vars: Variables = []
    backup_settings: BackupSettings = Field(default_factory=BackupSettings)
    labels: list[Any] = []
    mailgun: Text = ""


class DetailsChange(Input):
    details: SiteDetails


class WantedSites(Input):
    post_ids: Ids | None = None
    """Sites beyond the caller's reach are left out."""
    post_id: OptionalId = None


class SiteQuery(Input):
    field: Text = ""
    """Reply with this one field."""


class TargetsQuery(Input):
    source_environment_id: OptionalId = None
    """An environment to leave out."""


class HostKeyChoice(Input):
    fingerprint: Name
    """The new key's SHA256 fingerprint, so that only the key which was checked is accepted."""
