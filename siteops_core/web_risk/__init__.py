"""Whether browsers warn of any of the fleet's addresses."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
