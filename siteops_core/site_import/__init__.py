"""Moving in: sites from a spreadsheet, or from another service's reply to POST /cli/connect."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
