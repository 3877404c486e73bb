"""Patched builds of components, which sites may ask for."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
