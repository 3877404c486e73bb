import shutil
import socket

import click
from sqlalchemy import select

from siteops_core.base.errors import SetupError
from siteops_core.base.installation import Installation
from siteops_core.base.stored_values import StoredValue, api_url, store_value
from siteops_core.cli.groups import siteops
from siteops_core.cli.opening import open_app
from siteops_core.monitoring.captures.browser import why_no_browser
from siteops_core.organization.sign_in.resets import FIRST_LIFETIME, password_link
from siteops_core.organization.users.application_passwords import issue_application_password
from siteops_core.organization.users.identity import NewUser, add_user
from siteops_core.organization.users.models import User
from siteops_core.sites.models import DEFAULT_QUEUE


@siteops.command()
def init() -> None:
    """Make a new installation and its administrator, without serving it. One that is there is left as it is."""
    installation = open_app(creates=True).installation
    database = installation.database.url.render_as_string()
    click.echo(f"The installation is ready, with its data in {installation.settings.data_dir} and {database}.")
    _add_first_administrator(installation)


@siteops.command()
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="The port to listen on.")
@click.option("--no-worker", is_flag=True, help="Run the service alone.")
def serve(host: str, port: int, no_worker: bool) -> None:
    """Migrate the database, then run the service and a worker."""
    from siteops_core.cli.daemons.processes import run_service, run_worker, supervise

    app = open_app(is_daemon=True, creates=True)
    listener = _listen(host, port)
    _announce(app.installation, listener)
    service = app.wsgi()
    app.installation.close()
    children = {"service": lambda: run_service(app.installation, service, listener)}
    if not no_worker:
        _say_what_is_missing(app.installation)
        children["worker"] = lambda: run_worker(app.installation, DEFAULT_QUEUE, closing=listener)
    supervise(children)


@siteops.command()
@click.option("--queue", default=DEFAULT_QUEUE, help="Work on the sites that are assigned to this queue.")
def worker(queue: str) -> None:
    """Run a worker alone."""
    from siteops_core.cli.daemons.processes import run_worker

    installation = open_app(is_daemon=True, joins=True).installation
    _say_what_is_missing(installation)
    run_worker(installation, queue.lower())


def _say_what_is_missing(installation: Installation) -> None:
    """Otherwise it would show only in the night, when the first backup fails."""
    needs = {"restic": "backups, restores and updates", "git": "quicksaves and updates"}
    for program, purposes in needs.items():
        if shutil.which(program) is None:
            click.echo(
                f"Missing: {program}, which {purposes} need. On Debian: sudo apt-get install {program}", err=True
            )
    if reason := why_no_browser(installation):
        click.echo(f"Missing: {reason}", err=True)


def _listen(host: str, port: int) -> socket.socket:
    """Before anything is stored or printed, so that a port in use is a plain error."""
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except OSError as error:
        raise SetupError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another with --port."
        ) from None


def _announce(installation: Installation, listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    with installation.writing() as ctx:
        store_value(ctx, "listen_url", f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}")
        root = api_url(ctx)
    click.echo(
        f"SiteOps serves {root} (reference: {root}/reference), with its data in {installation.settings.data_dir}"
    )
    _add_first_administrator(installation)


def _add_first_administrator(installation: Installation) -> None:
    with installation.writing() as ctx:
        ctx.db.execute(select(StoredValue.name).order_by(StoredValue.name).with_for_update())  # Others may start too.
        if ctx.db.scalar(select(User.user_id).limit(1)) is not None:
            return
        admin = add_user(ctx, NewUser(login="admin", email="admin@localhost"), is_admin=True)
        _, password = issue_application_password(ctx, admin, "First start")
        root, link = api_url(ctx), password_link(ctx, admin, FIRST_LIFETIME)
    click.echo(f"Created the administrator, shown only once:\n  username: admin\n  application_password: {password}")
    click.echo(f"Try: curl -u admin:{password} {root}/sites")
    click.echo(f"For the dashboard, choose a password at {link}")
