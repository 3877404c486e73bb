"""Whether sites answer their visitors, and when their certificates expire."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
