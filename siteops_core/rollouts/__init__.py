"""Rollouts: one release goes to the fleet in waves, and stops at the first site that it breaks."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
