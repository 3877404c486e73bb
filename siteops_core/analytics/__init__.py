"""A site's traffic, as an analytics provider counts it, and the tracker that reports it."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
