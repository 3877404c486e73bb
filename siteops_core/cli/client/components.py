import base64
from typing import Any, BinaryIO

import click

from siteops_core.cli.client.following import job_options, run_job
from siteops_core.cli.groups import siteops

MOST_UPLOADED = 64 * 1024 * 1024
_activate = click.option("--activate", is_flag=True, help="Activate it as well.")
_network = click.option("--network", is_flag=True, help="On a multisite network, for all of its sites.")
_slug = click.argument("slug")


@siteops.group("wp-plugin")
def plugin() -> None:
    """Install, switch on and off, and delete WordPress plugins."""


@siteops.group("wp-theme")
def theme() -> None:
    """Install, switch to and delete WordPress themes."""


def _change(verb: str, body: dict[str, Any], options: dict[str, Any]) -> None:
    group = click.get_current_context().parent
    kind = "theme" if group and group.command is theme else "plugin"
    run_job(f"/components/{verb}", {"type": kind, **body}, **options)


@click.command()
@click.argument("slug", required=False)
@click.option("--version", help="By default the latest.")
@click.option("--url", help="The address of a zip.")
@click.option("--zip", "file", type=click.File("rb"), help="A zip on this machine.")
@click.option("--purchase", metavar="ID", help="The id of an item that you bought at the marketplace.")
@_activate
@_network
@job_options
def install(url: str | None, file: BinaryIO | None, purchase: str | None, **options: Any) -> None:
    """Install it, on one site first. Without --url, --zip or --purchase it comes from the WordPress directory."""
    body = {name: options.pop(name) for name in ("slug", "version", "activate", "network")}
    if file:
        if len(content := file.read(MOST_UPLOADED + 1)) > MOST_UPLOADED:
            raise click.BadParameter(f"is larger than {MOST_UPLOADED >> 20} MB. Use --url", param_hint="--zip")
        body["zip"] = base64.b64encode(content).decode()
    _change("install", body | {"package_url": url, "purchase": purchase and {"item_id": purchase}}, options)


@click.command()
@_slug
@_network
@job_options
def activate(slug: str, network: bool, **options: Any) -> None:
    """Activate it, on one site first."""
    _change("activate", {"slug": slug, "network": network}, options)


@plugin.command()
@_slug
@job_options
def deactivate(slug: str, **options: Any) -> None:
    """Switch it off, even while it crashes the site."""
    _change("deactivate", {"slug": slug}, options)


@plugin.command("delete")
@_slug
@click.option("--uninstall", is_flag=True, help="Also run its uninstaller, which usually deletes its data.")
@job_options
def delete_plugin(slug: str, uninstall: bool, **options: Any) -> None:
    """Switch it off and delete its files."""
    _change("delete", {"slug": slug, "uninstall": uninstall}, options)


@theme.command("delete")
@_slug
@job_options
def delete_theme(slug: str, **options: Any) -> None:
    """Delete it, unless it is the active theme or its parent."""
    _change("delete", {"slug": slug}, options)


for _group in (plugin, theme):
    _group.add_command(install)
    _group.add_command(activate)
