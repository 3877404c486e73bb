"""What every feature stands on: settings, the database, secrets, mail, and the endpoint declaration."""

from pyramid.config import Configurator

from siteops_core.base.declarations import scan


def includeme(config: Configurator) -> None:
    scan(config, __name__)
