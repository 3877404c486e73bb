"""Forwarding a domain's mail to other addresses."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
