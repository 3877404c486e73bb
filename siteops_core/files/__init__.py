"""Browsing the files in an environment's home folder."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
