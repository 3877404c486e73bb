"""The command groups."""

import importlib
import pkgutil
from pathlib import Path
from typing import Any

import click

ON_THE_SERVER = {
    "advisories": "Published vulnerabilities.",
    "backups": "The recovery key, and backup repositories.",
    "builds": "The registry of audited builds.",
    "db": "SiteOps's own database.",
    "doctor": "Check the installation, and say how to mend what is wrong.",
    "ingest": "Store what another tool has read from a site.",
    "init": "Make a new installation and its administrator.",
    "invoices": "Invoices and credit notes.",
    "keys": "The SSH keys that workers log in with.",
    "pause": "Hold back every scheduled change to sites.",
    "plugin": "The commands that installed plugins add.",
    "providers": "Provider plugins.",
    "recover": "Rebuild a lost installation from its backups.",
    "resume": "End a pause.",
    "schedule": "Work that each environment gets once in a period.",
    "secrets": "The key that stored secrets are encrypted with.",
    "serve": "Run the service and a worker.",
    "tasks": "Recurring tasks.",
    "user": "Users.",
    "worker": "Run a worker alone.",
}
"""For `siteops --help`, which would take seconds if it had to import them."""


def import_modules(package: str, folder: Path) -> None:
    for module in pkgutil.iter_modules([str(folder)]):
        importlib.import_module(f"{package}.{module.name}")


def load_server_commands() -> None:
    import_modules("siteops_core.cli", Path(__file__).parent)


class Unique(click.Group):
    """click lets a second command of one name silently replace the first."""

    group_class: type[click.Group] | type[type] | None = type

    def add_command(self, cmd: click.Command, name: str | None = None) -> None:
        if self.commands.get(name := name or cmd.name or "", cmd) is not cmd:
            raise ValueError(f"{self.name} has two commands named {name}.")
        super().add_command(cmd, name)


class Lazy(Unique):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.commands:
            load_server_commands()
        return super().get_command(ctx, cmd_name)

    def list_commands(self, ctx: click.Context) -> list[str]:
        load_server_commands()
        return super().list_commands(ctx)


class Root(Lazy):
    group_class = Lazy

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        anywhere = sorted(self.commands.keys() - ON_THE_SERVER.keys())
        with formatter.section("Commands"):
            formatter.write_dl([(name, self.commands[name].get_short_help_str(64)) for name in anywhere])
        with formatter.section("Commands that work only on the server"):
            formatter.write_dl(list(ON_THE_SERVER.items()))

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[Any]:
        from click.shell_completion import CompletionItem

        names = sorted(name for name in {*self.commands, *ON_THE_SERVER} if name.startswith(incomplete))
        return [*map(CompletionItem, names), *click.Command.shell_complete(self, ctx, incomplete)]

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except Exception as error:
            from siteops_core.cli.refusals import message_of

            if message := message_of(error):
                raise click.ClickException(message) from None
            raise


@click.group(cls=Root, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="siteops")
def siteops() -> None:
    """Run a fleet of WordPress sites.

    On the server, settings are SITEOPS_* variables, or siteops.toml. On another machine, begin with `siteops login`.
    """


@siteops.group()
def user() -> None:
    """Users."""


@siteops.group()
def site() -> None:
    """Sites."""


@siteops.group()
def keys() -> None:
    """The SSH keys that workers log in with."""


@siteops.group()
def providers() -> None:
    """Provider plugins."""


@siteops.group()
def tasks() -> None:
    """Recurring tasks."""


@siteops.group()
def ingest() -> None:
    """Store what another tool has read from a site."""
