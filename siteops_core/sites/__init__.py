"""Sites, their environments, who reaches them, and what they use."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
