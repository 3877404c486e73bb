"""The registry of builds whose code has been audited, and how much of the fleet it covers."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
