"""Whether a site's mail arrives: it sends one to the shared inbox, which reports it."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
