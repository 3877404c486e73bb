"""The everyday named commands: syncing, the maintenance page, file modes, users and defaults."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
