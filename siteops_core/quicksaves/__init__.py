"""Quicksaves: the history of each environment's core, themes and plugins, in git."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
