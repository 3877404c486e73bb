import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, model_validator

from siteops_core.base.schemas import BlankIsNone, Flag, Input, Name, NumberAsText, Reply
from siteops_core.fleet.components.models import Verb
from siteops_core.jobs.commands.schemas import Targeted
from siteops_core.jobs.schemas import Waitable
from siteops_core.updates.schemas import Component, PackageUrl, VersionText
from siteops_core.wordpress.components import ComponentType

MOST_UPLOADED = 64 * 1024 * 1024


def _slug(text: str) -> str:
    if re.search(r"[/\\]", text) or text in (".", ".."):
        raise ValueError("must be the name of its folder, such as akismet")
    return text


Kind = Annotated[Literal["plugin", "theme"], BeforeValidator(lambda value: str(value).lower().removesuffix("s"))]
ComponentSlug = Annotated[Name, AfterValidator(_slug)]


class ComponentChoice(Targeted, Waitable):
    type: Kind = "plugin"
    slug: ComponentSlug


class Activation(ComponentChoice):
    network: Flag = False
    """On a multisite network: activate a plugin on all its sites, or offer a theme to them. Otherwise the main site."""


class Deletion(ComponentChoice):
    uninstall: Flag = False
    """Also run the plugin's own uninstaller, which usually deletes its settings and data."""


class PurchaseChoice(Input):
    provider: Name = "marketplace"
    item_id: Annotated[Name, NumberAsText]


class NewInstall(Targeted, Waitable):
    """Without `package_url`, `zip` or `purchase`, it comes from the WordPress directory."""

    type: Kind = "plugin"
    slug: Annotated[ComponentSlug | None, BlankIsNone] = None
    """With a package it may be left out. If it is given, the package must have it."""
    version: Annotated[VersionText | None, BlankIsNone] = None
    """By default the directory's latest, or the package's."""
    package_url: Annotated[PackageUrl | None, BlankIsNone] = None
    zip: Annotated[str | None, Field(repr=False)] = None
    """A zip file of up to 64 MB, in base64."""
    purchase: PurchaseChoice | None = None
    activate: Flag = False
    network: Flag = False
    """As for activating."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        sources = [each for each in (self.package_url, self.zip, self.purchase) if each is not None]
        if len(sources) > 1:
            raise ValueError("takes only one of package_url, zip and purchase")
        if not (sources or self.slug):
            raise ValueError("needs a slug, or else package_url, zip or purchase")
        return self


class StoredPackage(BaseModel):
    key: str
    slug: str
    version: str
    main_file: str
    is_from_directory: bool = False
    replaces: bool = True
    """False when no version was asked for, so that any which a site has will do."""


class Order(BaseModel):
    """What each task of a job does."""

    verb: Verb
    type: ComponentType
    slug: str
    package: StoredPackage | None = None
    activate: bool = False
    network: bool = False
    uninstall: bool = False

    @property
    def component(self) -> Component:
        return Component.model_construct(type=self.type, slug=self.slug)


class ComponentReport(Reply):
    changed: bool
    """False if the site was that way already."""
    version: str = ""
    is_active: bool = False
    backup_id: str | None = None
    """The undo point."""
    database_changed: bool = False
    dependents: list[str] = []
    """Inactive plugins and themes that need what was deleted."""
    notes: list[str] = []
    """What was left out, or could not be checked."""
