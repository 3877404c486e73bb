"""What plugins add besides drivers, and the package that a new plugin starts from."""

from pyramid.config import Configurator

from siteops_core.plugins.extensions import declare_extensions


def includeme(config: Configurator) -> None:
    config.scan()
    declare_extensions(config.registry.installation)
