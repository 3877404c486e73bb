"""Working on a WordPress site: running PHP there, moving its files, and knowing what it runs."""

from pyramid.config import Configurator

from siteops_core.base.declarations import scan


def includeme(config: Configurator) -> None:
    scan(config, __name__)
