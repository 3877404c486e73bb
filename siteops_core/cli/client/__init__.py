"""Commands that use only the API. Nothing here may import the service, or `siteops --help` would wait for it."""

from pathlib import Path

from siteops_core.cli.groups import import_modules

import_modules(__name__, Path(__file__).parent)
