"""A site's live logs, and the archive that keeps them."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
