"""What was done to each site, and the handbook of processes that an entry may refer to."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
