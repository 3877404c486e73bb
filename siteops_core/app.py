"""Puts the areas together."""

from collections.abc import Mapping
from typing import Any

from pyramid.config import Configurator

from siteops_core.base.installation import Installation

AREAS = (
    "base", "organization", "providers", "sites", "jobs", "wordpress", "backups", "hosting", "monitoring", "updates",
    "security", "fleet", "domains", "incidents", "billing", "plugins", "dashboard",
)  # fmt: skip
"""Each imports only those before it. The subscribers to an event are called in this order too."""


class App:
    """An installation with every area declared. `overrides` beat the environment and the settings file."""

    def __init__(self, overrides: Mapping[str, Any] | None = None) -> None:
        self.installation = Installation(overrides)
        self.config = Configurator(autocommit=True, introspection=False)
        self.config.registry.installation = self.installation
        for area in AREAS:
            self.config.include(f"siteops_core.{area}")

    def wsgi(self) -> Any:
        self.config.include("siteops_core.base.web.health")
        self.config.include("siteops_core.base.web.routing")
        return self.config.make_wsgi_app()
