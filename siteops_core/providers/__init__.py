"""Finds provider drivers by slug."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
