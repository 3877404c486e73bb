"""Asks each plugin what it adds."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

from siteops_core import sdk
from siteops_core.base.installation import Installation
from siteops_core.plugins.fleet import Fleet
from siteops_core.plugins.routes import endpoint_of
from siteops_core.providers.registry import Plugin, Registry

Kind = TypeVar("Kind")
HOOKS = {
    "siteops_operations": sdk.SiteOperation,
    "siteops_recurring_tasks": sdk.PeriodicTask,
    "siteops_routes": sdk.Route,
    "siteops_doctor_checks": sdk.DoctorCheck,
    "siteops_health_checks": sdk.HealthCheck,
    "siteops_update_steps": sdk.UpdateStep,
}


@dataclass
class Offers:
    """A plugin that offers one wrong thing is skipped whole."""

    installation: Installation

    def __post_init__(self) -> None:
        registry = self.installation.part(Registry)
        self._named: dict[tuple[type, str], Any] = {}
        for plugin in list(registry.loaded):
            with registry.skipping_on_failure(plugin):
                own: dict[tuple[type, str], Any] = {}
                for name, offered in self._of(plugin, registry):
                    if (key := (type(offered), name)) in own or key in self._named:
                        raise ValueError(f"The name {name} is taken.")
                    own[key] = offered
                self._named |= own

    def all(self, kind: type[Kind]) -> dict[str, Kind]:
        return {name: each for (its_kind, name), each in self._named.items() if issubclass(its_kind, kind)}

    def _of(self, plugin: Plugin, registry: Registry) -> Iterator[tuple[str, object]]:
        fleet = Fleet(self.installation, plugin.name)
        for hook, kind in HOOKS.items():
            answers = registry.call(plugin, hook, siteops=fleet) if plugin in registry.implementing(hook) else []
            for each in (each for answer in answers for each in answer):
                if not isinstance(each, kind):
                    raise TypeError(f"{hook} gave {each!r}, which is no {kind.__name__}.")
                if isinstance(each, sdk.PeriodicTask) and each.every < timedelta(seconds=1):
                    raise ValueError(f"The period of {plugin.name}.{each.name} must be a second or more.")
                if isinstance(each, sdk.Route):
                    declared = endpoint_of(self.installation, plugin.name, each)
                    yield f"{declared.method} {declared.path}", declared
                else:
                    yield f"{plugin.name}.{each.name}", each  # type: ignore[attr-defined]
