"""The `siteops` command. Each module here adds its own commands to a group from `groups`."""

import importlib
import pkgutil

from siteops_core.cli.groups import siteops as main

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

__all__ = ["main"]
