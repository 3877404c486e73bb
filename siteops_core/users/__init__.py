"""The routes by which people see and manage users."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
