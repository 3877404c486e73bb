"""What is done with sites at their hosting provider: importing, provisioning, pushing, and their hostnames."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
