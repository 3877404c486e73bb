"""Work that workers do: declaring it, queueing it, following it."""

from pyramid.config import Configurator

from siteops_core.base.declarations import scan


def includeme(config: Configurator) -> None:
    scan(config, __name__)
