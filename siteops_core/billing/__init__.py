"""Plans, invoices, payments, and the reports that customers get."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan(ignore=".invoices.layout")
