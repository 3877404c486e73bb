"""Our own must-use plugins. Each is one file, `siteops-<purpose>.php`, that belongs to one environment."""

import base64
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from siteops_core.sdk.connection import SiteConnection
from siteops_core.wordpress.php import run_php

OWN_MU_PLUGINS = "siteops-*.php"
"""What a copy of a site leaves behind."""
_SCRIPT = Path(__file__).parent / "remote" / "mu_plugin.php"


def place_mu_plugin(
    connection: SiteConnection, purpose: str, source: Path, settings: Mapping[str, Any] | None = None
) -> None:
    """Write or replace it, whole or not at all. The source reads `json_decode(base64_decode('%SETTINGS%'), true)`."""
    data = base64.b64encode(json.dumps(dict(settings or {})).encode()).decode()
    run_php(
        connection, _SCRIPT, {"name": _name(purpose), "code": source.read_text("utf-8").replace("%SETTINGS%", data)}
    )


def remove_mu_plugin(connection: SiteConnection, purpose: str) -> bool:
    """Whether it was there."""
    return run_php(connection, _SCRIPT, {"name": _name(purpose), "code": None}) is True


def purpose_of(path: str) -> str | None:
    """If the path is that of one of ours."""
    found = re.search(r"(?:^|mu-plugins/)siteops-([a-z0-9-]+)\.php$", path)
    return found[1] if found else None


def _name(purpose: str) -> str:
    if not re.fullmatch(r"[a-z0-9-]+", purpose):
        raise ValueError("A purpose is made of lower-case letters, digits and hyphens.")
    return OWN_MU_PLUGINS.replace("*", purpose)
