"""Plans, invoices, payments, and the reports that customers get."""

from pyramid.config import Configurator

from siteops_core.base.declarations import scan


def includeme(config: Configurator) -> None:
    scan(config, __name__, ignore=f"{__name__}.invoices.layout")
