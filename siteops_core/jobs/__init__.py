"""Work that workers do: declaring it, queueing it, following it."""

from pyramid.config import Configurator

from siteops_core.base.declarations import scan


def includeme(config: Configurator) -> None:
    # Imported here, since every module of this area would otherwise import itself through this one.
    from siteops_core.jobs.commands.plugin_extensions import declare_extensions

    scan(config, __name__)
    declare_extensions(config.registry.installation)
