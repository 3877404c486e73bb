"""Puts the areas together."""

from collections.abc import Mapping
from typing import Any

from pyramid.config import Configurator
from pyramid.interfaces import IRoutesMapper

from siteops_core.base.installation import Installation
from siteops_core.base.web.sections import SectionedRoutes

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
        self._routes = SectionedRoutes(self.installation.settings.api_root)
        self.config.registry.registerUtility(self._routes, IRoutesMapper)
        for area in AREAS:
            self.config.include(f"siteops_core.{area}")

    def wsgi(self, *, lazily: bool = False) -> Any:
        """`lazily` is for a command, which uses only a few routes. They are added when first asked for."""
        self.config.include("siteops_core.base.web.health")
        self.config.include("siteops_core.base.web.routing")
        if not lazily:
            self._routes.add_all()
        return self.config.make_wsgi_app()
