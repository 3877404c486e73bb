from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field
from typing_extensions import TypedDict

from siteops_core.base.patterns import split_at
from siteops_core.base.schemas import (
    BlankIsEmptyList,
    BlankIsNone,
    Count,
    Flag,
    FromJsonText,
    Input,
    Moment,
    Name,
    Reply,
    Text,
    or_records_with,
)
from siteops_core.sites.fields import Address, HomeUrl, Password, Port, Protocol, SlugList
from siteops_core.sites.ingest.site_commands import EnvironmentData
from siteops_core.sites.selector import Selector, SiteSelector, WantedComponent, component_from_text
from siteops_core.wordpress.components import ListedType


def _as_site_text(value: object) -> object:
    """A site's own words are made storable, never refused: one bad title must not cost the whole inventory."""
    if isinstance(value, str):
        return value[:300].replace("\0", "\ufffd")
    return "" if value in (None, False) else str(value) if isinstance(value, int | float) else value


SiteText = Annotated[str, BeforeValidator(_as_site_text)]
_Few = Field(max_length=200)


class ComponentData(Input):
    name: Annotated[SiteText, Field(min_length=1)]
    title: SiteText = ""
    status: SiteText = ""
    version: SiteText = ""
    hash: SiteText = ""
    file: SiteText = ""


class WordPressUser(Input):
    ID: Count = 0
    user_login: SiteText = ""
    display_name: SiteText = ""
    user_email: SiteText = ""
    user_registered: SiteText = ""
    roles: Annotated[
        SiteText, BeforeValidator(lambda value: ",".join(map(str, value)) if type(value) is list else value)
    ] = ""


Components = Annotated[Annotated[list[ComponentData], Field(max_length=5000)] | None, FromJsonText]
_EmptyListIsNone = BeforeValidator(lambda value: value or None)


class EnvironmentColumns(EnvironmentData):
    """A field that is left out, or null, stays as it is."""

    collected_at: Annotated[Moment | None, BlankIsNone] = None
    """When the site was read. A post that is older than what is stored changes nothing."""
    environment: Any = None
    screenshot: Any = None
    plugins: Components = None
    themes: Components = None
    users: Annotated[list[WordPressUser] | None, FromJsonText, BlankIsNone] = None
    privileged_users: list[WordPressUser] | None = None
    """Beside `users`: those who may do more than read, on any site of a network."""
    details: Annotated[dict[str, Any] | None, _EmptyListIsNone, FromJsonText, BlankIsNone] = None
    core: Annotated[SiteText | None, BlankIsNone] = None
    home_url: Annotated[HomeUrl | None, BlankIsNone] = None
    core_verify_checksums: Annotated[Annotated[int, Field(ge=0, le=1)] | None, BlankIsNone] = None
    """Here null means that they could not be checked."""
    subsite_count: Annotated[Count | None, BeforeValidator(lambda value: 0 if value == "" else value)] = None
    php_memory: SiteText | None = None
    token: Password | None = None
    database_name: SiteText | None = None
    database_username: SiteText | None = None
    database_password: Password | None = None
    address: Address | None = None
    port: Annotated[Port | None, BlankIsNone] = None
    protocol: Protocol | None = None
    username: Text | None = None
    password: Password | None = None
    home_directory: Text | None = None
    storage: Annotated[Count | None, BlankIsNone] = None
    visits: Annotated[Count | None, BlankIsNone] = None
    monitor_enabled: Annotated[Flag | None, BlankIsNone] = None
    updates_enabled: Annotated[Flag | None, BlankIsNone] = None
    updates_exclude_plugins: SlugList | None = None
    updates_exclude_themes: SlugList | None = None
    capture_pages: Annotated[list[dict[str, SiteText]] | None, FromJsonText, BlankIsNone] = None
    fathom: Annotated[list[dict[str, SiteText]] | None, FromJsonText, BlankIsNone] = None
    offload_enabled: Annotated[Flag | None, BlankIsNone] = None
    offload_provider: Text | None = None
    offload_bucket: Text | None = None
    offload_path: Text | None = None
    offload_access_key: Password | None = None
    offload_secret_key: Password | None = None


class NamedComponent(WantedComponent):
    ignored = ("title", "search", "type")


class ChosenFacet(Input):
    ignored = ("count",)

    name: Text
    """The version or the status."""
    slug: Name
    type: ListedType | None = None


def _or_default(default: str) -> BeforeValidator:
    return BeforeValidator(lambda value: str(value or default).lower())


NamedComponents = Annotated[list[Annotated[NamedComponent, BeforeValidator(component_from_text)]], _Few, split_at(",")]
Facets = Annotated[list[ChosenFacet], _Few, BlankIsEmptyList]
Versions = Annotated[list[Text], _Few, or_records_with("name"), split_at(",")]
Logic = Annotated[Literal["and", "or"], _or_default("and")]
FacetMode = Annotated[Literal["include", "exclude"], _or_default("include")]


class SiteFilter(SiteSelector):
    """With only the fields about components and versions, it looks at every environment and not just Production."""

    select: Selector | None = None
    plugins: NamedComponents = []
    themes: NamedComponents = []
    versions: Facets = []
    statuses: Facets = []
    core: Versions = []
    php: Versions = []
    backup_mode: Text = ""
    logic: Logic = "and"
    """Joins each component, the versions and the statuses. `core`, `php` and `backup_mode` always apply."""
    version_logic: Logic = "and"
    status_logic: Logic = "and"
    version_mode: FacetMode = "include"
    """`exclude` finds environments that have the component at any other version."""
    status_mode: FacetMode = "include"


class Match(TypedDict):
    site_id: int
    environment_id: int


class Matches(TypedDict):
    results: list[Match]


class MatchingSlugs(Reply):
    filters: None = None
    sites: list[str]


class FilterOption(TypedDict):
    name: str
    title: str
    search: str
    type: str


class Facet(Reply):
    name: str
    slug: str
    type: ListedType
    count: int


class VersionsSeen(Reply):
    name: str
    versions: list[Facet]


class StatusesSeen(Reply):
    name: str
    statuses: list[Facet]
