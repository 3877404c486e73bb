"""Running freeform code and named commands on sites."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
