"""A site as a zip, behind a link that expires."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
