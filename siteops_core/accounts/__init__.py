"""Accounts, their members, and what each level of membership allows."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
