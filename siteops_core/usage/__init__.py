"""What each account's sites use, which is what plans are measured against."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
