"""What installed plugins add besides drivers: operations, routes, checks and the like."""

from pyramid.config import Configurator

from siteops_core.base.declarations import scan
from siteops_core.plugins.declaring import declare_extensions


def includeme(config: Configurator) -> None:
    scan(config, __name__)
    declare_extensions(config.registry.installation)
