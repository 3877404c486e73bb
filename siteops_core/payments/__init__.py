"""Saved cards and bank accounts, and charging them once for each invoice."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
