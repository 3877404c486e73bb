"""Plugins and themes to install: those bought at a marketplace, and those in the WordPress directory."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
