"""Opens the installation for a command."""

import os
from pathlib import Path

import click
from pydantic import ValidationError

from siteops_core.app import App
from siteops_core.base.database import database_url
from siteops_core.base.errors import SetupError, invalid_input
from siteops_core.base.installation import Installation
from siteops_core.base.logs import configure_logs
from siteops_core.base.migrating import has_schema, prepare
from siteops_core.base.secrets import KEY_FILE
from siteops_core.base.settings import PREFIX, Settings
from siteops_core.cli.terminal import printable
from siteops_core.cli.unknown_settings import refuse_unknown_keys, unknown_variables


class NoInstallation(SetupError):
    def __init__(self, lacking: str) -> None:
        super().__init__(
            f"There is no SiteOps installation here: {lacking}. Give this command the service's {PREFIX}DATA_DIR and "
            "other settings, or make a new installation with `siteops init`."
        )


def open_app(*, is_daemon: bool = False, creates: bool = False, joins: bool = False) -> App:
    """With `joins`, a database that the settings name is enough, as for a worker on a new machine.

    Tests hand their settings over as click's `obj`.
    """
    command = click.get_current_context()
    if os.environ.get(f"{PREFIX}URL") and not is_daemon:
        raise SetupError(f"This command works only on the server. To run it on this machine, unset {PREFIX}URL.")
    configure_logs("warning")  # Loading plugins may log, and standard output is the command's own.
    try:
        settings = Settings(**command.obj or {})
        must_exist = not (creates or (joins and settings.database_url.get_secret_value()))
        if must_exist:
            _require_files(settings)
        app = App(command.obj)
        command.call_on_close(app.installation.close)
        refuse_unknown_keys(app.installation)
        for sentence in unknown_variables(app.installation):
            click.echo(f"Warning: {printable(sentence)}", err=True)
        if must_exist and not has_schema(app.installation.database):
            raise NoInstallation(f"the database {app.installation.database.url.render_as_string()} is empty")
        if is_daemon:
            configure_logs(app.installation.settings.log_level)
        prepare(app.installation)
    except ValidationError as error:
        faults = (sentence.partition(": ") for sentence in invalid_input(error).errors)
        raise SetupError("; ".join(f"{PREFIX}{name.upper()}: {reason}" for name, _, reason in faults)) from None
    return app


def _require_files(settings: Settings) -> None:
    """Opening the installation would make each of them."""
    url, needed = database_url(settings), [settings.data_dir]
    if url.get_backend_name() == "sqlite":
        needed.append(Path(url.database or ""))
    if not settings.secret_key.get_secret_value():
        needed.append(settings.data_dir / KEY_FILE)
    for path in needed:
        try:
            path.stat()
        except OSError as error:
            raise NoInstallation(f"{path}: {error.strerror}") from None


def open_installation() -> Installation:
    return open_app().installation
