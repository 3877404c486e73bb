import click

from siteops_core.cli.client.api import Login, RemoteApi, login_file
from siteops_core.cli.groups import siteops
from siteops_core.cli.terminal import printable


@siteops.command()
@click.argument("url")
@click.option("--username", prompt=True, help="Your username or email address.")
def login(url: str, username: str) -> None:
    """Use the SiteOps at URL from this machine.

    It asks for an application password, which you can make on your profile page, and keeps it in a file that only you
    can read.
    """
    given = Login(url, username.strip(), click.prompt("Application password", hide_input=True, err=True).strip())
    me = RemoteApi(given).get("/me")
    given.save()
    click.echo(printable(f"Signed in to {given.root} as {me['username']}."))


@siteops.command()
def logout() -> None:
    """Forget the saved login. Its application password works until you revoke it."""
    login_file().unlink(missing_ok=True)
    click.echo("Signed out.")
