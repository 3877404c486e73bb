"""Managing many sites at once: their labels, settings, plugins, themes and WordPress users."""

from pyramid.config import Configurator

from siteops_core.base.declarations import scan


def includeme(config: Configurator) -> None:
    scan(config, __name__)
