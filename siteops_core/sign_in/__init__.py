"""Signing in from a browser: passwords, two-factor codes, sessions, and the pages behind mailed links."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan()
