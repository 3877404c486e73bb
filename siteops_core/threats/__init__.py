"""Which sites have a serious flaw, and what is being done about it."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
