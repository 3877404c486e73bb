"""Settings whose names depend on what is installed: `<KIND>_PROVIDER` and `PROVIDER_<SLUG>_<NAME>`."""

import os
from collections.abc import Iterable
from typing import Any

from siteops_core.base.installation import Installation
from siteops_core.base.settings import PREFIX, read_settings_file


def _from_file(installation: Installation) -> dict[str, Any]:
    return read_settings_file()


def setting(installation: Installation, name: str) -> Any:
    """None if it is unset or empty."""
    sources = (
        installation.overrides.get(name),
        os.environ.get(PREFIX + name.upper()),
        installation.part(_from_file).get(name),
    )
    return next((value for value in sources if value not in (None, "")), None)


def driver_values(installation: Installation, slug: str, names: Iterable[str]) -> dict[str, Any]:
    values = {name: setting(installation, f"provider_{slug}_{name}") for name in names}
    return {name: value for name, value in values.items() if value is not None}
