"""An administrator's changes to the records of sites, one or many at a time."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
