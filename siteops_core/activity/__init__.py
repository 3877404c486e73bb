"""The log of who did what."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
