"""The records as ingest clients copy them: POST /cli/connect and the raw commands."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
