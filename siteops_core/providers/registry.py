"""Loads the installed plugins, and finds their drivers by slug."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points
from typing import Any, TypeVar

import pluggy
import structlog

from siteops_core.base.errors import Invalid
from siteops_core.base.installation import Installation
from siteops_core.sdk import Driver, NotSupported
from siteops_core.sdk.hooks import Hooks

log = structlog.get_logger()
GROUP = "siteops.providers"
SLUG = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")
Kind = TypeVar("Kind", bound=Driver)


@dataclass(frozen=True)
class Plugin:
    name: str
    """Its entry point's."""
    distribution: str

    @property
    def label(self) -> str:
        return f"{self.name} ({self.distribution})"


@dataclass(frozen=True)
class InstalledDriver:
    driver: type[Driver]
    plugin: Plugin

    @property
    def distribution(self) -> str:
        return self.plugin.distribution


class Registry:
    def __init__(self, installation: Installation) -> None:
        self.plugins = pluggy.PluginManager("siteops")
        self.plugins.add_hookspecs(Hooks)
        self.installed: dict[str, InstalledDriver] = {}
        self.loaded: list[Plugin] = []
        self.failures: dict[str, str] = {}
        """Why each skipped plugin could not be loaded."""
        for plugin, entry in installed_plugins():
            with self.skipping_on_failure(plugin):
                self._load(plugin, entry)

    @contextmanager
    def skipping_on_failure(self, plugin: Plugin) -> Iterator[None]:
        """A plugin that fails in this block is taken out whole."""
        try:
            yield
        except (Exception, SystemExit) as error:
            if self.plugins.has_plugin(plugin.label):
                self.plugins.unregister(name=plugin.label)
            self.installed = {slug: each for slug, each in self.installed.items() if each.plugin != plugin}
            self.loaded = [each for each in self.loaded if each != plugin]
            self.failures[plugin.label] = f"{type(error).__name__}: {error}"
            log.warning("a provider plugin was skipped", plugin=plugin.label, reason=self.failures[plugin.label])

    def implementing(self, hook: str) -> list[Plugin]:
        labels = {each.plugin_name for each in getattr(self.plugins.hook, hook).get_hookimpls()}
        return [each for each in self.loaded if each.label in labels]

    def call(self, plugin: Plugin, hook: str, **arguments: object) -> list[Any]:
        """One plugin's answers."""
        others = self.plugins.get_plugins() - {self.plugins.get_plugin(plugin.label)}
        return list(self.plugins.subset_hook_caller(hook, others)(**arguments))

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

    def _load(self, plugin: Plugin, entry: EntryPoint) -> None:
        self.plugins.register(entry.load(), plugin.label)
        self.plugins.check_pending()
        drivers = [self._checked(each) for answer in self.call(plugin, "siteops_drivers") for each in answer]
        self.installed.update({driver.slug: InstalledDriver(driver, plugin) for driver in drivers})
        self.loaded.append(plugin)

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


def installed_plugins() -> list[tuple[Plugin, EntryPoint]]:
    """Ours come first. It imports none."""
    entries = entry_points(group=GROUP)
    names = {source: source.name if source else "unknown" for source in {entry.dist for entry in entries}}
    found = [(Plugin(entry.name, names[entry.dist]), entry) for entry in entries]
    return sorted(found, key=lambda each: (each[0].distribution != "siteops", each[0].name))


def has_third_party_plugins(installation: Installation) -> bool:
    """For `installation.part`."""
    return any(plugin.distribution != "siteops" for plugin, _ in installed_plugins())
