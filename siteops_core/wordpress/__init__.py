"""Working on a WordPress site: running PHP there, moving its files, and knowing what it runs."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
