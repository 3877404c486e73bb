"""Shell code that is kept: recipes to run by name, and scripts to run at a set time."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
