"""Work that workers do: declaring it, queueing it, following it."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
