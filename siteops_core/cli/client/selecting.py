"""The selector's options, and how a command's arguments name sites."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import click

from siteops_core.cli.client.api import Api, Refused, open_api

Command = Callable[..., None]
_LISTS = {
    "labels": ("--label", "LABEL", "Sites with this label. If repeated, with all of them."),
    "provider": ("--provider", "SLUG", "Sites at this hosting provider."),
    "address": ("--address", "HOST", "Environments on this server."),
    "core": ("--core", "VERSION", "Where this WordPress runs, such as 6.8.1 or 6.8.x."),
    "php": ("--php", "VERSION", "Where this PHP runs, such as 7.4."),
    "plugins": ("--plugin", "SLUG[@VERSION]", "Where this plugin is installed."),
    "themes": ("--theme", "SLUG[@VERSION]", "Where this theme is installed."),
}


@dataclass(frozen=True)
class Selection:
    sites: Sequence[str]
    fields: dict[str, Any]
    environment: str | None
    everywhere: bool

    def require(self) -> None:
        """For a command that acts. Saying nothing never means everything."""
        if self.everywhere == bool(self.sites or self.fields):
            raise click.UsageError("Say which sites: with --site, --label or the like, or else with --all.")

    def selector(self, api: Api) -> dict[str, Any] | None:
        """The API's `select`, or None if no option was given."""
        if self.everywhere:
            self.require()
        chosen = self.fields | ({"site_ids": site_ids(api, self.sites)} if self.sites else {})
        if self.environment or self.everywhere:
            chosen["environment"] = self.environment or "Production"
        return chosen or None


def site_ids(api: Api, names: Sequence[str]) -> list[int]:
    """Each by its id or slug, or else by a name that only one site has."""
    listed = [] if all(map(_is_id, names)) else api.get("/sites")

    def id_of(name: str) -> int:
        for field in ("site", "name"):
            if len(found := [each for each in listed if each[field].lower() == name.strip().lower()]) == 1:
                return int(found[0]["site_id"])
        raise Refused(f"There is no single site {name}. Give its slug or its id.")

    return [int(name) if _is_id(name) else id_of(name) for name in names]


def _is_id(name: str) -> bool:
    return name.isascii() and name.isdigit() and len(name) < 16


def complete_site(command: click.Context, _: click.Parameter, begun: str) -> list[str]:
    try:
        with command.scope():
            return [each["site"] for each in open_api().get("/sites") if each["site"].startswith(begun)]
    except Exception:  # A shell has nowhere to show it.
        return []


site_argument = click.argument("name", metavar="SITE", shell_complete=complete_site)


def selecting(function: Command) -> Command:
    """Add the selector's options. The command gets them as `selection`."""

    @functools.wraps(function)
    def command(*, sites: Sequence[str], environment: Sequence[str], everywhere: bool, **given: Any) -> None:
        fields = {name: list(values) for name in _LISTS if (values := given.pop(f"select_{name}"))}
        if (account_id := given.pop("select_account")) is not None:
            fields["account_id"] = account_id
        if len(environment) > 1 and not all(map(_is_id, environment)):
            raise click.BadParameter("takes one name. Use `both` or `all` for more", param_hint="--environment")
        function(selection=Selection(sites, fields, ",".join(environment) or None, everywhere), **given)

    options = [
        click.option(
            *("--site", "sites"),
            multiple=True,
            metavar="SITE",
            shell_complete=complete_site,
            help="A site's slug, id or name. May be repeated.",
        ),
        *(
            click.option(flag, f"select_{name}", multiple=True, metavar=metavar, help=text)
            for name, (flag, metavar, text) in _LISTS.items()
        ),
        click.option("--account", "select_account", type=int, metavar="ID", help="The sites of this account."),
        click.option("--environment", multiple=True, metavar="NAME", help="Production by default. Or `both` or `all`."),
        click.option("--all", "everywhere", is_flag=True, help="Every active site."),
    ]
    return functools.reduce(lambda inner, option: option(inner), reversed(options), command)


def selected_ids(api: Api, selection: Selection) -> set[int] | None:
    """The ids of the environments, or None for all."""
    select = selection.selector(api)
    return {each["environment_id"] for each in api.post("/targets", {"select": select})["targets"]} if select else None
