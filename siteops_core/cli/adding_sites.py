import re
import threading
from contextlib import closing
from pathlib import Path
from typing import Any

import click
from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.base.installation import Installation
from siteops_core.base.schemas import LARGEST_NUMBER
from siteops_core.cli.client.jump_hosts import DESTINATION
from siteops_core.cli.groups import site
from siteops_core.cli.opening import open_installation
from siteops_core.cli.terminal import json_option, print_json, print_table, printable
from siteops_core.organization.accounts.members import add_account
from siteops_core.organization.configuration.key_formats import KeyPair, read_key
from siteops_core.organization.configuration.keyring import add_key, main_key
from siteops_core.organization.configuration.models import SshKey
from siteops_core.sites.fields import name_from_url, slug_from_name
from siteops_core.sites.jump_hosts.models import JumpHost, JumpRoute
from siteops_core.sites.jump_hosts.routing import known_jump_host, route
from siteops_core.sites.lifecycle import add_site, require_free_slug
from siteops_core.sites.models import PRODUCTION
from siteops_core.sites.schemas import NewEnvironment, NewSite
from siteops_core.wordpress.inventory.checksums import checksum_lists
from siteops_core.wordpress.inventory.collector import collect
from siteops_core.wordpress.inventory.ingest import store_collected
from siteops_core.wordpress.inventory.operations import what_was_found


@site.command()
@click.argument("name")
@click.option("--ssh", "destination", required=True, metavar="USER@HOST[:PORT]", help="The login.")
@click.option("--path", required=True, metavar="DIR", help="The site's folder on the server.")
@click.option(
    "--key",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A private key. By default the main key.",
)
@click.option("--ask-password", is_flag=True, help="Ask for the login's password.")
@click.option("--account", type=click.IntRange(1, LARGEST_NUMBER), metavar="ID", help="By default, a new account.")
@click.option("--jump-host", type=click.IntRange(1, LARGEST_NUMBER), metavar="ID", help="By default the account's.")
@json_option
def add(
    name: str,
    destination: str,
    path: str,
    key: Path | None,
    ask_password: bool,
    account: int | None,
    jump_host: int | None,
    as_json: bool,
) -> None:
    """Connect to a site, read it, and add it. If a step fails, nothing is stored."""
    if not (login := DESTINATION.fullmatch(destination.strip())):
        raise click.BadParameter("must look like user@host or user@host:port", param_hint="--ssh")
    password = click.prompt("Password", hide_input=True, err=True) if ask_password else ""
    where = NewEnvironment.model_validate(
        {**login.groupdict(), "environment": PRODUCTION, "home_directory": path, "password": password}
    )
    slug = name if re.fullmatch(r"[A-Za-z0-9-]+", name) else slug_from_name(name_from_url(name.strip()))
    new = NewSite(name=name, site=slug, account_id=account or 1, provider="ssh", environments=[where])
    pair = read_key(key.read_text(errors="replace")) if key else None

    installation = open_installation()
    with installation.reading() as ctx:
        require_free_slug(ctx, new.site)
        private_key = pair.private if pair else getattr(main_key(ctx), "private_key", None)
        of_account = select(JumpHost).join(JumpRoute).where(JumpRoute.account_id == (account or 0))
        through = known_jump_host(ctx, "--jump-host", jump_host) if jump_host else ctx.db.scalar(of_account)
    host_key, data = _read_site(installation, where, private_key, through)
    with installation.writing() as ctx:
        new.account_id = new.customer_id = account or add_account(ctx, new.name).account_id
        new.key = _stored_key(ctx, key.name, pair).key_id if key and pair else None
        added = add_site(ctx, new, login_is_trusted=True)
        added.production.host_key = host_key
        if jump_host:
            route(ctx, through, "environment_id", [added.production.environment_id])
        store_collected(ctx, added.site_id, PRODUCTION, data)
        ids = {"site_id": added.site_id, "environment_id": added.production.environment_id, "site": added.site}

    if as_json:
        print_json(ids | {name: data.get(name) for name in ("home_url", "core", "plugins", "themes")})
        return
    click.echo(f"Added {added.site} as site {added.site_id}, environment {ids['environment_id']}.")
    click.echo(printable(what_was_found(data)))
    print_table(
        ["Plugin", "Version", "Status"], [(one["name"], one["version"], one["status"]) for one in data["plugins"]]
    )


def _read_site(
    installation: Installation, where: NewEnvironment, private_key: str | None, through: JumpHost | None
) -> tuple[str, dict[str, Any]]:
    from siteops_core.worker.logins import Connector, jump_login_for  # Only this command needs paramiko.
    from siteops_core.worker.ssh import Login

    connector, keys = Connector(installation), (private_key,) if private_key else ()
    with installation.reading() as ctx:
        jump = through and jump_login_for(ctx, through)
    with closing(connector.pool) as pool:
        jump = connector.pinned(through, jump, threading.Event()) if through and jump else None
        login = Login(where.address, where.port, where.username, where.password, keys, jump=jump)
        with pool.connect(login, home=where.home_directory) as connection:
            return connection.host_key, collect(connection, installation.part(checksum_lists))


def _stored_key(ctx: Context, title: str, pair: KeyPair) -> SshKey:
    return ctx.db.scalar(select(SshKey).where(SshKey.public_key == pair.public)) or add_key(ctx, title, pair)
