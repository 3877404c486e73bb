import re

import click

from siteops_core.cli.client.api import open_api
from siteops_core.cli.groups import siteops
from siteops_core.cli.terminal import json_option, print_fields, print_json, print_table

DESTINATION = re.compile(r"(?P<username>.+)@(?P<address>\[[^]]+\]|[^:@]+)(:(?P<port>.+))?")
_id = click.argument("jump_host_id", metavar="ID", type=int)


@siteops.group("jump-host")
def jump_host() -> None:
    """Servers through which sites are reached."""


@jump_host.command("add")
@click.argument("destination", metavar="USER@HOST[:PORT]")
@click.option("--account", "accounts", type=int, multiple=True, metavar="ID", help="Use it for this account's sites.")
@click.option("--key", type=int, metavar="ID", help="The SSH key to log in with. By default the main key.")
@click.option("--ask-password", is_flag=True, help="Ask for the login's password.")
@json_option
def add_jump_host(destination: str, accounts: tuple[int], key: int | None, ask_password: bool, as_json: bool) -> None:
    """Add a jump host. `siteops site set --jump-host ID` uses it for single environments."""
    if not (login := DESTINATION.fullmatch(destination.strip())):
        raise click.UsageError("The jump host must look like user@host or user@host:port.")
    password = click.prompt("Password", hide_input=True, err=True) if ask_password else ""
    body = {**login.groupdict(), "password": password, "key": key, "account_ids": accounts}
    print_fields({"jump_host_id": open_api().post("/jump-hosts", body)["jump_host_id"]}, as_json)


@jump_host.command("list")
@json_option
def list_jump_hosts(as_json: bool) -> None:
    """List the jump hosts, with their host keys."""
    hosts = open_api().get("/jump-hosts")
    if as_json:
        print_json(hosts)
        return
    rows = [
        (
            *(each["jump_host_id"], "{username}@{address}:{port}".format(**each)),
            *(", ".join(map(str, each["account_ids"])), len(each["environment_ids"])),
            *(each["host_key_fingerprint"], each["offered_host_key_fingerprint"]),
        )
        for each in hosts
    ]
    print_table(["Id", "Login", "Accounts", "Environments", "Host key", "New host key"], rows)


@jump_host.command()
@_id
@click.argument("fingerprint")
def accept_key(jump_host_id: int, fingerprint: str) -> None:
    """Accept the new host key of a jump host, once you have checked its fingerprint."""
    open_api().post(f"/jump-hosts/{jump_host_id}/host-key", {"fingerprint": fingerprint})
    click.echo("Accepted.")


@jump_host.command("remove")
@_id
def remove_jump_host(jump_host_id: int) -> None:
    """Forget a jump host."""
    open_api().call("DELETE", f"/jump-hosts/{jump_host_id}")
    click.echo("Removed.")
