"""Loads the installed plugins, and finds their drivers by slug."""

import re
from dataclasses import dataclass
from datetime import timedelta
from importlib.metadata import EntryPoint, entry_points
from typing import Any, TypeVar

import pluggy
import structlog

from siteops_core.base.errors import Invalid
from siteops_core.base.installation import Installation
from siteops_core.sdk import Driver, NotSupported, PeriodicTask, SiteOperation
from siteops_core.sdk.hooks import Hooks

log = structlog.get_logger()
GROUP = "siteops.providers"
SLUG = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")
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
        self.extensions: dict[str, SiteOperation | PeriodicTask] = {}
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

        def offered(hook: str) -> list[Any]:
            return [each for answer in self.plugins.subset_hook_caller(hook, others)() for each in answer]

        drivers = [self._checked(driver) for driver in offered("siteops_drivers")]
        extensions = self._named(entry, offered("siteops_operations") + offered("siteops_recurring_tasks"))
        self.installed.update({driver.slug: InstalledDriver(driver, _distribution(entry)) for driver in drivers})
        self.extensions.update(extensions)

    def _named(self, entry: EntryPoint, offered: list[Any]) -> dict[str, SiteOperation | PeriodicTask]:
        named: dict[str, SiteOperation | PeriodicTask] = {}
        for each in offered:
            if not isinstance(each, SiteOperation | PeriodicTask):
                raise TypeError(f"{each!r} is neither a SiteOperation nor a PeriodicTask.")
            if (name := f"{entry.name}.{each.name}") in named or name in self.extensions:
                raise ValueError(f"The name {name} is taken.")
            if isinstance(each, PeriodicTask) and each.every < timedelta(seconds=1):
                raise ValueError(f"The period of {name} must be a second or more.")
            named[name] = each
        return named

    def _checked(self, driver: object) -> type[Driver]:
        if not (isinstance(driver, type) and issubclass(driver, Driver) and driver.kinds()):
            raise TypeError(f"{driver!r} is not a class of one of the SDK's driver kinds.")
        if not SLUG.fullmatch(getattr(driver, "slug", "")):
            raise ValueError(f"{driver.__name__} needs a slug of lower-case letters, digits and underscores.")
        if driver.__name__.lower() != driver.slug.replace("_", ""):
            expected = class_name(driver.slug)
            raise ValueError(f"The class for the slug {driver.slug} must be named {expected}, not {driver.__name__}.")
        if driver.slug in self.installed:
            raise ValueError(f"The slug {driver.slug} already belongs to {self.installed[driver.slug].distribution}.")
        return driver


def class_name(slug: str) -> str:
    return "".join(part.capitalize() for part in slug.split("_"))


def has_third_party_plugins(installation: Installation) -> bool:
    """For `installation.part`. It imports none."""
    sources = {entry.dist for entry in entry_points(group=GROUP)}
    return any(source is None or source.name != "siteops" for source in sources)


def _distribution(entry: EntryPoint) -> str:
    return entry.dist.name if entry.dist else "unknown"
