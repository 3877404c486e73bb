"""Links that sign in to a site's WordPress once."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
