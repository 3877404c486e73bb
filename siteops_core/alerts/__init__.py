"""The mail that ingest commands ask for, and the alerts that a sync raises."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
