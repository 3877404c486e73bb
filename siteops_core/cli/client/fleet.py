"""Labels and settings of a selection, and the versions that it runs."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import click

from siteops_core.cli.client.api import Fields, open_api
from siteops_core.cli.client.following import job_options, print_targets
from siteops_core.cli.client.selecting import Command, Selection, selecting
from siteops_core.cli.groups import site, siteops
from siteops_core.cli.terminal import json_option, print_json, print_table

_site = click.argument("name", metavar="[SITE]")
_text = click.argument("text", required=False, metavar="LABEL")


def _save(path: str, body: Fields, said: str, *, selection: Selection, dry_run: bool, as_json: bool) -> None:
    selection.require()
    api = open_api()
    reply = api.post(path, {**body, "select": selection.selector(api), "dry_run": dry_run})
    if dry_run:
        print_targets(reply["targets"], as_json)
    elif as_json:
        print_json(reply)
    else:
        click.echo(said.format(**reply))


@site.group()
def label() -> None:
    """Labels, by which sites are chosen."""


@label.command("list")
@json_option
def list_labels(as_json: bool) -> None:
    """List the labels in use."""
    labels = open_api().get("/labels")
    if as_json:
        print_json(labels)
    else:
        print_table(["Label", "Sites"], [(each["label"], each["sites"]) for each in labels])


@label.command("add")
@_site
@_text
@job_options
def add_label(name: str, text: str | None, **options: Any) -> None:
    """Give a label to one site, or to those that the options select."""
    _label("add", name, text, **options)


@label.command("remove")
@_site
@_text
@job_options
def remove_label(name: str, text: str | None, **options: Any) -> None:
    """Take a label from one site, or from those that the options select."""
    _label("remove", name, text, **options)


def _label(verb: str, name: str, text: str | None, selection: Selection, **options: Any) -> None:
    sites, text = ([], name) if text is None else ([name], text)
    selection = replace(selection, sites=[*selection.sites, *sites])
    _save(f"/labels/{verb}", {"labels": [text]}, "Changed {changed} of {sites} sites.", selection=selection, **options)


def _switch(name: str, text: str) -> Callable[[Command], Command]:
    return click.option(name, type=click.BOOL, metavar="on|off", help=text)


@site.command("set")
@_switch("--updates", "Automatic updates.")
@click.option("--updates-core", type=click.Choice(["all", "minor", "none"]), help="Which releases of WordPress.")
@click.option("--updates-wait-days", type=int, help="How long a release waits.")
@_switch("--updates-approve-major", "Whether a major version waits for a person.")
@click.option("--updates-exclude-plugins", metavar="SLUGS", help="Replaces the list. Commas go between them.")
@click.option("--updates-exclude-themes", metavar="SLUGS", help="Replaces the list.")
@_switch("--backups", "Scheduled backups.")
@click.option("--backup-interval", type=click.Choice(["weekly", "daily", "12-hours", "6-hours", "1-hour"]))
@_switch("--monitor", "The uptime monitor.")
@click.option("--owner", type=int, metavar="ID", help="The account whose sites they become.")
@click.option("--payer", type=int, metavar="ID", help="The account that pays for them.")
@click.option("--jump-host", type=int, metavar="ID", help="The jump host to reach them through, or 0 for none.")
@job_options
def set_settings(selection: Selection, dry_run: bool, as_json: bool, **given: Any) -> None:
    """Change settings of the selected sites. What is left out stays as it is."""
    given["updates_enabled"] = given.pop("updates")
    backups = {"active": given["backups"], "interval": given["backup_interval"]}
    body = {
        "updates": {name: value for name, value in given.items() if name.startswith("updates_") and value is not None},
        "backup_settings": {name: value for name, value in backups.items() if value is not None},
        "monitor_enabled": given["monitor"],
        "customer_id": given["owner"],
        "account_id": given["payer"],
        "jump_host_id": given["jump_host"],
    }
    said = "Saved the settings of {environments} environments."
    _save("/selection/settings", body, said, selection=selection, dry_run=dry_run, as_json=as_json)


@siteops.command()
@selecting
@json_option
def versions(selection: Selection, as_json: bool) -> None:
    """Show the versions of PHP, the database and WordPress in use, with their end of life."""
    api = open_api()
    found = api.get("/fleet-versions", selection.selector(api))
    if as_json:
        print_json(found)
        return
    rows = [
        (name, each["version"] or "not read", len(each["environment_ids"]), each["support"], each["end_of_life"] or "")
        for kind, group in found.items()
        for each in group
        for name in [each["product"] or kind.capitalize()]
    ]
    print_table(["Product", "Version", "Environments", "Support", "End of life"], rows)
