"""Which environments differ from the official WordPress and plugins, and how."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
