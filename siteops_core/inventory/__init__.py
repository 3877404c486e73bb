"""What each site runs, and which sites run a given thing."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
