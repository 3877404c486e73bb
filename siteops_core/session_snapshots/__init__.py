"""Who can take a site over, how many of them are signed in, and when that changes."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
