"""The people of an installation: users, their accounts, signing in, the activity log, and the configuration."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
