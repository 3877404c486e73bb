"""Puts the features together."""

from collections.abc import Mapping
from typing import Any

from pyramid.config import Configurator

from siteops_core.base.installation import Installation

FEATURES = (
    "base",
    "auth",
    "accounts",
    "users",
    "activity",
    "keys",
    "providers",
    "ingest",
    "sites",
    "jobs",
    "commands",
    "inventory",
)


class App:
    """An installation with every feature declared. `overrides` beat the environment and the settings file."""

    def __init__(self, overrides: Mapping[str, Any] | None = None) -> None:
        self.installation = Installation(overrides)
        self.config = Configurator(autocommit=True, introspection=False)
        self.config.registry.installation = self.installation
        for feature in FEATURES:
            self.config.include(f"siteops_core.{feature}")

    def wsgi(self) -> Any:
        self.config.include("siteops_core.base.web.health")
        self.config.include("siteops_core.base.web.routing")
        return self.config.make_wsgi_app()
