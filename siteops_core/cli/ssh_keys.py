import click

from siteops_core.cli.groups import keys
from siteops_core.cli.opening import open_installation
from siteops_core.organization.configuration.key_formats import generate_key
from siteops_core.organization.configuration.keyring import add_key


@keys.command()
@click.option("--title", default="SiteOps", help="The key's name.")
def generate(title: str) -> None:
    """Make and store an ed25519 key, and print the line to add to each site's ~/.ssh/authorized_keys."""
    with open_installation().writing() as ctx:
        key = add_key(ctx, title, generate_key())
    click.echo(f"{key.public_key} siteops")
    click.echo(f"Stored as key {key.key_id}{', the main key' if key.main else ''}.", err=True)
