"""Sending a domain's mail through a vendor, and making sites do so."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
