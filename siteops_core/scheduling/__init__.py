"""Work that each environment gets once in a period, and the pause on scheduled changes."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
