"""Asks a site what it is offered, and has WordPress's own upgrader install it."""

import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from siteops_core.jobs.work import Failed
from siteops_core.sdk import SiteConnection
from siteops_core.updates.models import Update
from siteops_core.updates.packages import Package
from siteops_core.updates.schemas import Component
from siteops_core.wordpress.components import ComponentType, UpdatableType
from siteops_core.wordpress.php import Boot, Wrapper, run_php
from siteops_core.wordpress.versions import compare, version_key

REMOTE = Path(__file__).parent / "remote"
UPGRADE_SECONDS = 1200
AS_ADMINISTRATOR = (REMOTE / "as_administrator.php",)
_Short = Annotated[str, Field(max_length=1000)]


class Installed(BaseModel):
    type: UpdatableType
    slug: _Short
    file: _Short = ""
    title: _Short = ""
    has_package: bool = True
    """False where an update is offered without one, as when a licence has expired."""
    version: _Short
    offered: Annotated[list[_Short], Field(max_length=100)]
    source: _Short = ""
    """The host that its updates come from, if that is known."""
    unmet_need: _Short = ""
    """What the offered version needs and the site lacks."""
    obstacle: _Short = ""
    """Why the upgrader must not be let loose on it."""

    @property
    def component(self) -> Component:
        return Component.model_construct(type=self.type, slug=self.slug)

    @property
    def newer_versions(self) -> list[str]:
        """Newest first."""
        return sorted({each for each in self.offered if compare(each, self.version) > 0}, key=version_key, reverse=True)


class _Survey(BaseModel):
    components: Annotated[list[Installed], Field(max_length=5000)]
    unanswered: list[ComponentType]
    maintenance_flag: _Short
    temporary_folder: _Short


@dataclass
class Upgrader:
    components: list[Installed]
    unanswered: list[ComponentType]
    """The kinds for which the site got no answer from wordpress.org."""
    _flag: str
    _temporary_folder: str
    _boot: Boot

    def find(self, wanted: Component) -> Installed | None:
        return next((each for each in self.components if (each.type, each.slug) == (wanted.type, wanted.slug)), None)

    def install(
        self, connection: SiteConnection, update: Update | Installed, package: Package | None, *, is_new: bool = False
    ) -> None:
        path = f"{self._temporary_folder}/siteops-{secrets.token_hex(12)}.zip" if package else ""
        if package:
            with package.path.open("rb") as file:
                connection.put(path, iter(lambda: file.read(256 * 1024), b""), mode=0o600)
        run_php(
            connection,
            REMOTE / "upgrade.php",
            {**_naming(update), "version": update.version, "package": path, "is_new": is_new},
            boot=self._boot,
            includes=[*AS_ADMINISTRATOR, REMOTE / "owners.php"],
            timeout=UPGRADE_SECONDS,
            wrapper=Wrapper(REMOTE / "guard.sh", [self._flag, path]),
        )


def survey(connection: SiteConnection, look_for: list[ComponentType], boot: Boot = Boot.FULL) -> Upgrader:
    """Only a full boot sees the updates of paid plugins and themes."""
    report = run_php(connection, REMOTE / "offers.php", {"look_for": look_for}, boot=boot, includes=AS_ADMINISTRATOR)
    try:
        found = _Survey.model_validate(report)
    except ValidationError:
        raise Failed("The site's answer holds no list of plugins and themes.") from None
    return Upgrader(found.components, found.unanswered, found.maintenance_flag, found.temporary_folder, boot)


def installed_version(connection: SiteConnection, update: Update) -> str:
    return str(run_php(connection, REMOTE / "installed.php", _naming(update)))[:1000]


def settle(connection: SiteConnection, update: Update) -> None:
    if update.type is ComponentType.CORE:
        run_php(connection, REMOTE / "settle_core.php", timeout=UPGRADE_SECONDS)


def _naming(update: Update | Installed) -> dict[str, str]:
    return {"type": update.type, "slug": update.slug, "file": update.file}
