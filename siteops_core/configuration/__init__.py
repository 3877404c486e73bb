"""What administrators set through the API: branding, plans, prices, and the defaults for new sites."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
