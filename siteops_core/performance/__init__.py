"""Samples of an environment's response time, load, database connections and PHP workers."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
