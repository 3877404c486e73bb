"""Puts the features together."""

import importlib
import pkgutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from pyramid.config import Configurator

from siteops_core.base.installation import Installation

ABOVE_THE_FEATURES = ("cli", "worker")


def features() -> Iterator[ModuleType]:
    """Every package here that has an `includeme`."""
    for found in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if found.ispkg and found.name not in ABOVE_THE_FEATURES:
            package = importlib.import_module(f"siteops_core.{found.name}")
            if hasattr(package, "includeme"):
                yield package


class App:
    """An installation with every feature declared. `overrides` beat the environment and the settings file."""

    def __init__(self, overrides: Mapping[str, Any] | None = None) -> None:
        self.installation = Installation(overrides)
        self.config = Configurator(autocommit=True, introspection=False)
        self.config.registry.installation = self.installation
        for feature in features():
            self.config.include(feature)

    def wsgi(self) -> Any:
        self.config.include("siteops_core.base.web.health")
        self.config.include("siteops_core.base.web.routing")
        return self.config.make_wsgi_app()
