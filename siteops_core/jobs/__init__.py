"""Work that workers do: declaring it, queueing it, following it."""

from pyramid.config import Configurator


def includeme(config: Configurator) -> None:
    # Imported here, since every module of this area would otherwise import itself through this one.
    from siteops_core.jobs.commands.plugin_extensions import declare_extensions

    config.scan()
    declare_extensions(config.registry.installation)
