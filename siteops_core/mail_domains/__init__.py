"""What forwarding and sending share: a name at a mail vendor, and the DNS records that it needs."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
