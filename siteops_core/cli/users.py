import click

from siteops_core.base.caller import Right
from siteops_core.base.schemas import LARGEST_NUMBER
from siteops_core.cli.groups import user
from siteops_core.cli.opening import open_installation
from siteops_core.cli.terminal import json_option, print_fields
from siteops_core.organization.accounts.access import reach_account
from siteops_core.organization.accounts.members import set_level
from siteops_core.organization.accounts.models import Level
from siteops_core.organization.users.application_passwords import issue_application_password
from siteops_core.organization.users.identity import NewUser, add_user


@user.command()
@click.argument("name")
@click.option("--email", required=True, help="The user's address.")
@click.option("--admin", is_flag=True, help="Make the user an administrator.")
@click.option("--account", type=click.IntRange(1, LARGEST_NUMBER), metavar="ID", help="An account to join.")
@click.option("--level", type=click.Choice([level.value for level in Level]), default="full", help="The level there.")
@json_option
def add(name: str, email: str, admin: bool, account: int | None, level: str, as_json: bool) -> None:
    """Add a user, and print their application password."""
    new = NewUser(login=name, email=email)
    with open_installation().writing() as ctx:
        added = add_user(ctx, new, is_admin=admin)
        if account:
            set_level(ctx, reach_account(ctx, account, Right.LOGIN), added.user_id, Level(level))
        _, password = issue_application_password(ctx, added, "Command line")
    print_fields({"user_id": added.user_id, "username": added.username, "application_password": password}, as_json)
