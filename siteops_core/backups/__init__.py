"""Encrypted backups with restic, restores, and the drills that prove them."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
