"""Loads the installed plugins, and finds their drivers by slug."""

import re
from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points
from typing import TypeVar

import pluggy
import structlog

from siteops_core.base.errors import Invalid
from siteops_core.base.installation import Installation
from siteops_core.sdk import Driver, NotSupported
from siteops_core.sdk.hooks import Hooks

log = structlog.get_logger()
GROUP = "siteops.providers"
Kind = TypeVar("Kind", bound=Driver)


@dataclass(frozen=True)
class InstalledDriver:
    driver: type[Driver]
    distribution: str


class Registry:
    def __init__(self, installation: Installation) -> None:
        self.plugins = pluggy.PluginManager("siteops")
        self.plugins.add_hookspecs(Hooks)
        self.installed: dict[str, InstalledDriver] = {}
        self.failures: dict[str, str] = {}
        """Why each skipped plugin could not be loaded."""
        ours_first = sorted(
            entry_points(group=GROUP), key=lambda entry: (_distribution(entry) != "siteops", entry.name)
        )
        for entry in ours_first:
            name = f"{entry.name} ({_distribution(entry)})"
            try:
                self._load(name, entry)
            except (Exception, SystemExit) as error:
                if self.plugins.has_plugin(name):
                    self.plugins.unregister(name=name)
                self.failures[name] = f"{type(error).__name__}: {error}"
                log.warning("a provider plugin was skipped", plugin=name, reason=self.failures[name])

    def driver_class(self, slug: str, kind: type[Kind]) -> type[Kind]:
        found = self.installed.get(slug.strip().lower().replace("-", "_"))
        if found is None:
            known = ", ".join(each.slug for each in self.of_kind(kind))
            raise Invalid("provider", f"{slug} is not installed. Installed: {known or 'none'}", code="unknown_provider")
        if not issubclass(found.driver, kind):
            raise NotSupported(f"This is no {' or '.join(kind.kinds())} provider.", provider=found.driver.slug)
        return found.driver

    def of_kind(self, kind: type[Kind]) -> list[type[Kind]]:
        return [each.driver for _, each in sorted(self.installed.items()) if issubclass(each.driver, kind)]

    def _load(self, name: str, entry: EntryPoint) -> None:
        others = self.plugins.get_plugins()
        self.plugins.register(entry.load(), name)
        self.plugins.check_pending()
        answers = self.plugins.subset_hook_caller("siteops_drivers", others)()
        drivers = [self._checked(driver) for answer in answers for driver in answer]
        self.installed.update({driver.slug: InstalledDriver(driver, _distribution(entry)) for driver in drivers})

    def _checked(self, driver: object) -> type[Driver]:
        if not (isinstance(driver, type) and issubclass(driver, Driver) and driver.kinds()):
            raise TypeError(f"{driver!r} is not a class of one of the SDK's driver kinds.")
        if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", getattr(driver, "slug", "")):
            raise ValueError(f"{driver.__name__} needs a slug of lower-case letters, digits and underscores.")
        if driver.__name__.lower() != driver.slug.replace("_", ""):
            expected = "".join(part.capitalize() for part in driver.slug.split("_"))
            raise ValueError(f"The class for the slug {driver.slug} must be named {expected}, not {driver.__name__}.")
        if driver.slug in self.installed:
            raise ValueError(f"The slug {driver.slug} already belongs to {self.installed[driver.slug].distribution}.")
        return driver


def _distribution(entry: EntryPoint) -> str:
    return entry.dist.name if entry.dist else "unknown"
