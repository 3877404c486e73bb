"""Customers' requests for new sites, which the operator fulfils by hand."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
