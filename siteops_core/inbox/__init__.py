"""The shared inbox's webhook, and the mail that is acted on."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
