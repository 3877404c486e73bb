"""Invoices: numbered, never changed once issued, and mailed as PDF."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    config.scan(ignore=".layout")
