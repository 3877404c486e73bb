"""Copying one environment onto another, bringing a site in from a zip, and changing a site's address."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
