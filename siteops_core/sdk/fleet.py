"""What a plugin sees of the installation. It holds no login or other secret."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from siteops_core.sdk.connection import DEFAULT_TIMEOUT, SiteConnection
from siteops_core.sdk.state import State


@dataclass(frozen=True, kw_only=True)
class Site:
    site_id: int
    slug: str
    name: str
    account_id: int
    """The account that pays for it."""
    customer_id: int | None
    provider: str
    labels: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Environment:
    environment_id: int
    site: Site
    name: str
    """`Production`, `Staging` or another."""
    home_url: str
    """As the site reported it at its last sync, like `core` and `php`. It is empty before the first."""
    core: str
    php: str


@dataclass(frozen=True, kw_only=True)
class Component:
    """A plugin or theme on an environment, as of the last sync."""

    type: str
    """`plugin` or `theme`."""
    slug: str
    title: str
    version: str
    status: str
    """Such as `active`, `active-network`, `inactive` or `must-use`."""


class SiteOps(ABC):
    """The active sites, and the plugin's own data. In a route it holds only the sites that the caller reaches."""

    @property
    @abstractmethod
    def store(self) -> State:
        """The plugin's own JSON values. They are encrypted, and shared by all processes."""

    @abstractmethod
    def sites(self) -> list[Site]:
        """By name."""

    @abstractmethod
    def environments(self, site_id: int | None = None) -> list[Environment]:
        """Those of one site, or of all."""

    @abstractmethod
    def components(self, environment_id: int) -> list[Component]:
        """An environment's plugins and themes."""


class SiteSession(SiteConnection):
    """A connection that knows where it leads."""

    environment: Environment

    @abstractmethod
    def run_php(
        self, script: Path, arguments: Mapping[str, Any] | None = None, *, timeout: float = DEFAULT_TIMEOUT
    ) -> Any:
        """Load WordPress with its plugins, and return what the script's `SiteOps\\main($arguments)` returns.

        The result comes from the site, so do not trust it.
        """
