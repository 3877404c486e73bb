"""Which plugins and themes the fleet should be moved on from."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
