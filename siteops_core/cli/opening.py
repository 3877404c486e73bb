"""Opens the installation for a command."""

import click
from pydantic import ValidationError

from siteops_core.app import App
from siteops_core.base.errors import SetupError, invalid_input
from siteops_core.base.installation import Installation
from siteops_core.base.logs import configure_logs
from siteops_core.base.migrating import prepare
from siteops_core.base.settings import PREFIX


def open_app(*, is_daemon: bool = False) -> App:
    """Tests hand their settings over as click's `obj`."""
    command = click.get_current_context()
    configure_logs("warning")  # Loading plugins may log, and standard output is the command's own.
    try:
        app = App(command.obj)
        command.call_on_close(app.installation.close)
        if is_daemon:
            configure_logs(app.installation.settings.log_level)
        prepare(app.installation)
    except ValidationError as error:
        faults = (sentence.partition(": ") for sentence in invalid_input(error).errors)
        raise SetupError("; ".join(f"{PREFIX}{name.upper()}: {reason}" for name, _, reason in faults)) from None
    return app


def open_installation() -> Installation:
    return open_app().installation
