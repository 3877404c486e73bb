"""The steps that run on the site: reading where a component is switched on, and changing that."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field

from siteops_core.sdk import SiteConnection, StepFailed
from siteops_core.updates.health import reason_of
from siteops_core.updates.schemas import Component
from siteops_core.updates.upgrader import AS_ADMINISTRATOR, UPGRADE_SECONDS
from siteops_core.wordpress.php import Boot, run_php
from siteops_core.wordpress.results import checked

_REMOTE = Path(__file__).parent / "remote"
_STANDING = _REMOTE / "standing.php"
_Short = Annotated[str, Field(max_length=1000)]


class Dependent(BaseModel):
    name: _Short
    is_in_use: bool


class Standing(BaseModel):
    """A plugin or theme on one installation of WordPress."""

    files: list[_Short] = []
    """A plugin's main files. The first is the plugin itself."""
    version: _Short | None = None
    """None if it is not installed."""
    is_must_use: bool = False
    is_network: bool = False
    on_network: list[_Short] = []
    """The files that are active on the whole network, or for a theme its slug, if the network offers it."""
    on_sites: list[tuple[int, _Short]] = []
    """Each site of a network, by id, with the file or the theme that it runs."""
    is_on_main_site: bool = False
    dependents: Annotated[list[Dependent], Field(max_length=1000)] = []
    theme_options: list[tuple[_Short, str | None]] = []
    """What switching the theme changes, as it is stored."""

    @property
    def is_active(self) -> bool:
        return bool(self.on_sites or (self.on_network and self.files))

    def is_active_as_asked(self, *, network: bool) -> bool:
        return bool(self.on_network) if network and self.is_network else self.is_on_main_site


def standing_of(connection: SiteConnection, component: Component) -> Standing:
    return checked(Standing, _run(connection, "read.php", component, Boot.CORE))


def activate(connection: SiteConnection, component: Component, *, network: bool) -> str | None:
    """Returns how the run broke off, if it did. A welcome screen may end it after the plugin is on, so look."""
    return _broke_off(connection, "activate.php", component, network=network)


def deactivate(connection: SiteConnection, component: Component) -> str | None:
    """Returns why its hooks could not run, if they could not. It is off either way."""
    trouble = _broke_off(connection, "deactivate.php", component)
    restore(connection, component, Standing())
    return trouble


def delete(connection: SiteConnection, component: Component, *, uninstall: bool, boot: Boot) -> None:
    _run(connection, "delete.php", component, boot, uninstall=uninstall)


def restore(connection: SiteConnection, component: Component, standing: Standing) -> None:
    """Write WordPress's lists as they were. No plugin or theme runs."""
    _run(connection, "restore.php", component, Boot.CORE, standing=standing.model_dump())


def _broke_off(connection: SiteConnection, script: str, component: Component, **arguments: object) -> str | None:
    try:
        _run(connection, script, component, Boot.FULL, **arguments)
    except StepFailed as failure:
        return reason_of(failure)
    return None


def _run(connection: SiteConnection, script: str, component: Component, boot: Boot, **arguments: object) -> Any:
    named = {"type": component.type, "slug": component.slug, **arguments}
    includes = [*AS_ADMINISTRATOR, _STANDING]
    return run_php(connection, _REMOTE / script, named, boot=boot, includes=includes, timeout=UPGRADE_SECONDS)
