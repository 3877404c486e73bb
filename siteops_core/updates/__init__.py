"""Updates of core, plugins and themes that undo themselves when they break a site."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
