"""Posts that are mailed to the users who subscribed."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
