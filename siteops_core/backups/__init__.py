"""Encrypted backups with restic, restores, and the drills that prove them."""

from pyramid.config import Configurator

from siteops_core.base.declarations import scan


def includeme(config: Configurator) -> None:
    scan(config, __name__)
