"""The operator's own store of zip files."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
