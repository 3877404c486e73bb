"""What is done with sites at their hosting provider: importing, provisioning, pushing, and their hostnames."""

from pyramid.config import Configurator

from siteops_core.base.declarations import scan


def includeme(config: Configurator) -> None:
    scan(config, __name__)
