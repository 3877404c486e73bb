"""Alerts as people meet them, the channels that they go to, and why a site is down and how to mend it."""

from pyramid.config import Configurator

from siteops_core.base.declarations import scan


def includeme(config: Configurator) -> None:
    scan(config, __name__)
