from dataclasses import replace
from typing import Any

import click

from siteops_core.cli.client.api import open_api
from siteops_core.cli.client.following import job_options, run_job
from siteops_core.cli.client.selecting import Selection, selecting
from siteops_core.cli.groups import siteops
from siteops_core.cli.terminal import json_option, print_json, print_table

_user = click.argument("user")
_ask_password = click.option("--ask-password", is_flag=True, help="Ask for the password. Otherwise it is random.")
_send_email = click.option("--send-email", is_flag=True, help="Have each site mail a link to choose a password.")


@siteops.group("wp-user")
def wp_user() -> None:
    """The WordPress users of sites. USER is a login or an email address."""


def _run(deed: str, names: tuple[str, ...], options: dict[str, Any]) -> None:
    body = {name: options.pop(name) for name in ("user", *names)}
    if options.pop("ask_password", False):
        body["password"] = click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    if options["selection"].everywhere and deed != "add":
        # Someone who has left must not keep their account on a staging copy.
        options["selection"] = replace(options["selection"], environment=options["selection"].environment or "All")
    run_job(f"/wordpress-users/{deed}", body, **options)


@wp_user.command("list")
@click.argument("search", required=False)
@click.option("--role", help="Only those with this role, such as administrator.")
@selecting
@json_option
def list_users(search: str | None, role: str | None, selection: Selection, as_json: bool) -> None:
    """Search by part of a login, name or email address. Subscribers and customers are not included."""
    api = open_api()
    select = (selection.selector(api) or {}) | {"environment": selection.environment}
    users = api.get("/wordpress-users", {"search": search, "role": role, **select})
    if as_json:
        print_json(users)
        return
    fields = ("name", "environment", "user_login", "display_name", "user_email", "roles")
    print_table(["Site", "Environment", "Login", "Name", "Email", "Roles"], [[e[f] for f in fields] for e in users])


@wp_user.command()
@_user
@job_options
def lookup(**options: Any) -> None:
    """Look a user up on the sites themselves, which also finds subscribers and customers."""
    _run("lookup", (), options)


@wp_user.command()
@_user
@click.option("--role", required=True, help="Such as editor.")
@click.option("--email", help="Needed if USER is a login.")
@click.option("--name", help="The name that the site shows.")
@_ask_password
@_send_email
@job_options
def add(**options: Any) -> None:
    """Give someone an account."""
    _run("add", ("role", "email", "name", "send_email"), options)


@wp_user.command()
@_user
@click.option("--reassign-to", metavar="USER", help="Who gets their content. By default another administrator.")
@job_options
def remove(**options: Any) -> None:
    """Delete someone's account and keep their content. With --all, that is on every environment."""
    _run("remove", ("reassign_to",), options)


@wp_user.command()
@_user
@click.argument("role")
@job_options
def set_role(**options: Any) -> None:
    """Change someone's role."""
    _run("set-role", ("role",), options)


@wp_user.command()
@_user
@_ask_password
@_send_email
@job_options
def reset_password(**options: Any) -> None:
    """Replace someone's password, and sign them out."""
    _run("reset-password", ("send_email",), options)


@wp_user.command()
@_user
@job_options
def end_sessions(**options: Any) -> None:
    """Sign someone out."""
    _run("end-sessions", (), options)
