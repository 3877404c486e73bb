from itertools import chain

import click

from siteops_core.cli.groups import Unique, siteops
from siteops_core.cli.opening import open_installation
from siteops_core.plugins.fleet import Fleet
from siteops_core.providers.registry import Registry

HOOK = "siteops_commands"


class OfPlugins(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._groups(ctx))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return self._groups(ctx).get(cmd_name)

    def _groups(self, command: click.Context) -> dict[str, click.Group]:
        if HOOK not in command.meta:
            installation, groups = open_installation(), command.meta.setdefault(HOOK, {})
            registry = installation.part(Registry)
            for plugin in registry.implementing(HOOK):
                with registry.skipping_on_failure(plugin):
                    answers = registry.call(plugin, HOOK, siteops=Fleet(installation, plugin.name))
                    group = Unique(plugin.name, help=f"From {plugin.distribution}.")
                    for each in chain.from_iterable(answers):
                        group.add_command(each)
                    groups[plugin.name] = group
        return dict(command.meta[HOOK])


@siteops.group(cls=OfPlugins)
def plugin() -> None:
    """The commands that installed plugins add."""
