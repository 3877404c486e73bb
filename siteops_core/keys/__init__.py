"""The private SSH keys that workers log in with."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
