"""What clients get about sites and environments."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field
from typing_extensions import TypedDict

from siteops_core.base.schemas import Reply, TimeText, if_given
from siteops_core.sites.models import SiteStatus


class EnvironmentListing(TypedDict):
    environment_id: int
    environment: str
    home_url: str
    core: str
    php_version: str
    subsites: int
    storage: int
    visits: int
    username: str
    address: str
    port: str
    screenshot: bool
    screenshot_base: str
    restic_cache: int
    stale: bool


class SiteListing(TypedDict):
    """Its figures are those of Production."""

    site_id: int
    account_id: int
    customer_id: int | None
    name: str
    site: str
    provider: str
    provider_id: int | None
    provider_site_id: str
    key: int | None
    core: str
    home_url: str
    username: str
    subsites: int
    storage: int
    visits: int
    removed: bool
    labels: list[Any]
    console_errors: Any
    connection_errors: Any
    outdated: bool
    updated_at: str
    environments: list[EnvironmentListing]


class Target(TypedDict):
    site_id: int
    name: str
    environment: str
    environment_id: int
    home_url: str


class VariableRecord(Reply):
    key: str
    value: str


class Screenshots(Reply):
    small: str = ""
    large: str = ""


class EnvironmentRecord(Reply):
    environment_id: int
    site_id: int
    environment: str
    address: str
    port: Annotated[str, BeforeValidator(str)]
    protocol: str
    username: str
    password: str
    home_directory: str
    php_path: str
    ssh: str = ""
    host_key_fingerprint: str = ""
    offered_host_key_fingerprint: str = ""
    """Set while the server shows another key than the pinned one."""
    database_name: str
    database_username: str
    database_password: str
    home_url: str
    link: str = ""
    core: str
    core_verify_checksums: int | None
    """0 when core files differ from WordPress's own; null when they could not be checked."""
    php_memory: str
    subsite_count: int
    storage: int
    visits: int
    plugins: list[dict[str, Any]] = Field(default_factory=list)
    themes: list[dict[str, Any]] = Field(default_factory=list)
    users: list[Any]
    details: dict[str, Any]
    synced_at: TimeText | None
    stale: bool = False
    """The last sync failed, for the reason in `sync_error`; the inventory is that of `synced_at`."""
    sync_error: str
    last_backup_at: TimeText | None = None
    """When the newest good backup was taken."""
    backup_error: str = ""
    """Why the last attempt failed, until one succeeds."""
    backup_location: str = ""
    """Where its latest backup lies."""
    last_drill: dict[str, Any] | None = None
    last_proved_restorable_at: TimeText | None = None
    monitor_enabled: int
    updates_enabled: int
    updates_exclude_plugins: list[str]
    updates_exclude_themes: list[str]
    capture_pages: list[Any]
    captures: int = 0
    screenshot: bool = False
    screenshot_base: str
    screenshots: Screenshots = Field(default_factory=Screenshots)
    fathom: list[Any]
    fathom_analytics: Any = Field(default_factory=list)
    scheduled_scripts: list[dict[str, Any]] = Field(default_factory=list)
    offload_enabled: int
    offload_provider: str
    offload_bucket: str
    offload_path: str
    offload_access_key: str | None = if_given()
    """For administrators only, as are `offload_secret_key` and `token`."""
    offload_secret_key: str | None = if_given()
    token: str | None = if_given()
    created_at: TimeText
    updated_at: TimeText


class AccountName(Reply):
    account_id: int
    name: str


class SiteAccount(AccountName):
    plan: dict[str, Any] = Field(default_factory=dict)
    """Empty for a caller below the `full` level in this account, as is `defaults`."""
    defaults: dict[str, Any] = Field(default_factory=dict)


class SiteFacts(Reply):
    site_id: int
    account_id: int
    customer_id: int | None
    name: str
    site: str
    provider: str
    provider_id: int | None
    provider_site_id: str
    key: int | None
    queue: str
    environment_vars: list[VariableRecord]
    backup_settings: dict[str, Any]
    mailgun: str
    removed: bool
    core: str
    storage: int
    visits: int
    screenshot: bool
    outdated: bool
    """Not updated for 48 hours."""
    updated_at: TimeText


class SiteSummary(SiteFacts):
    screenshot_base: str
    console_errors: Any
    subsites: int


class FullSite(SiteFacts):
    account: SiteAccount
    is_guest: bool
    """The caller has the site only through a share."""
    status: SiteStatus
    subsite_count: int
    errors: Any
    screenshots: Screenshots
    created_at: TimeText
    environments: list[EnvironmentRecord]


class OneField(Reply):
    format: Literal["field"] = "field"
    data: Any


class DomainName(Reply):
    domain_id: int
    name: str


class SiteOverview(Reply):
    site: SiteSummary
    account: SiteAccount
    domains: list[DomainName] = Field(default_factory=list)
    shared_with: list[AccountName]


class Said(Reply):
    response: str


class SiteAdded(Said):
    site_id: int
    errors: list[str] = Field(default_factory=list)


class DeletedSite(Reply):
    site_id: int
    name: str
    account_id: int


class SiteChanged(Reply):
    site_id: int
    message: str


class EnvironmentAdded(Said):
    environment_id: int
    environments: list[EnvironmentRecord]
