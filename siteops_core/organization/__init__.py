"""The people of an installation: users, their accounts, signing in, the activity log, and the configuration."""

from pyramid.config import Configurator

from siteops_core.base.declarations import scan


def includeme(config: Configurator) -> None:
    scan(config, __name__)
