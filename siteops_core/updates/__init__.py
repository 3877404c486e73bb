"""Updates of core, plugins and themes that undo themselves when they break a site."""

from pyramid.config import Configurator

from siteops_core.base.declarations import scan


def includeme(config: Configurator) -> None:
    scan(config, __name__)
