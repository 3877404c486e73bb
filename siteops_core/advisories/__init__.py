"""Published vulnerabilities: keeping a feed, and telling which versions it names."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
