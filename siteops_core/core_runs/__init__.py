"""Fleet-wide updates of WordPress, and the triage of their failures."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
