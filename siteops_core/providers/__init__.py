"""Installed drivers, the connections that hold their credentials, and the ways to get a driver."""

from pyramid.config import Configurator

from siteops_core.base.declarations import scan


def includeme(config: Configurator) -> None:
    scan(config, __name__)
