"""Domains: who reaches them, their DNS zones and their registrations."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
