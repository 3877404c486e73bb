"""Which builds of which components and files the fleet runs, and where."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
