"""Sites, their environments, and who reaches them."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
