"""Installed drivers, the connections that hold their credentials, and the ways to get a driver."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
