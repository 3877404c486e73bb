"""Accounts with a plan: changing it, renewing it, and what it will bring in."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
