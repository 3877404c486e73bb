"""Every hook that a plugin can implement. A plugin is a module named by an entry point in `siteops.providers`."""

from collections.abc import Iterable
from typing import Protocol

import pluggy

from siteops_core.sdk.drivers import Driver

hookspec = pluggy.HookspecMarker("siteops")
hookimpl = pluggy.HookimplMarker("siteops")


class Hooks(Protocol):
    @hookspec
    def siteops_drivers(self) -> Iterable[type[Driver]]:
        """The plugin's driver classes."""
