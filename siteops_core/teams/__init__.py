"""Managing an account: its page, name, defaults, members and invites."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
