"""The `siteops` command.

The commands in `client` use only the API, so they work from any machine, and start without loading the service. Each
other module adds commands that open the installation itself, and is imported when one of those is asked for.
"""

import siteops_core.cli.client  # noqa: F401
from siteops_core.cli.groups import siteops as main

__all__ = ["main"]
