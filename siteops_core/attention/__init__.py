"""What needs someone today, gathered from the features that each know a part of it."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
