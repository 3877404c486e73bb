"""Events sent to subscribers' own URLs, signed as Standard Webhooks specifies."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
