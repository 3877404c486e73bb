import click

from siteops_core.base.errors import NotFound
from siteops_core.cli.groups import user
from siteops_core.cli.opening import open_installation
from siteops_core.organization.sign_in.resets import RESET_LIFETIME, password_link
from siteops_core.organization.sign_in.two_factor import turn_off
from siteops_core.organization.users.identity import user_named


@user.command("password-link")
@click.argument("name")
@click.option("--without-two-factor", is_flag=True, help="Also turn two-factor sign-in off, for a lost device.")
def print_password_link(name: str, without_two_factor: bool) -> None:
    """Print a link with which a user chooses their sign-in password. It works once, for an hour."""
    with open_installation().writing() as ctx:
        if (found := user_named(ctx, name)) is None:
            raise NotFound(f"There is no user {name}.")
        if without_two_factor:
            turn_off(ctx, found)
        link = password_link(ctx, found, RESET_LIFETIME)
    click.echo(link)
