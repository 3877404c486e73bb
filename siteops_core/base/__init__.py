"""What every feature stands on: settings, the database, secrets, mail, and the endpoint declaration."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
