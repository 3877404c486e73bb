"""POST /api, where workers and other clients report. Each feature declares its own commands."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
