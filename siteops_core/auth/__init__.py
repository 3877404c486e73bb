"""Users, and how a request proves which one sent it."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
