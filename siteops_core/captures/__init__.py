"""Screenshots of sites, with the console errors and the scripts that a browser met there."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
