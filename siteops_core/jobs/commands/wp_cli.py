"""Lends WP-CLI to shell code that calls `wp` on a site which has none."""

import re
import secrets
from contextlib import AbstractContextManager
from pathlib import Path

from siteops_core.jobs.settings import JobSettings
from siteops_core.jobs.work import Failed, Work
from siteops_core.sdk.connection import RemoteProcess

ADVICE = (
    "The site has no WP-CLI. Set SITEOPS_WP_CLI_PHAR to the path of a wp-cli.phar on the worker, which then lends it."
)
NOT_FOUND = re.compile(rb"\bwp: (command )?not found")
_CALLS_WP = re.compile(r"(?<![\w./-])wp(?![\w./-])")
_LEND = Path(__file__).parent / "remote" / "lend_wp.sh"


def start_code(work: Work, code: str) -> AbstractContextManager[RemoteProcess]:
    settings, connection = work.installation.configured(JobSettings), work.connection
    phar, timeout = settings.wp_cli_phar, settings.command_timeout
    if not (phar and _CALLS_WP.search(code) and connection.run("command -v wp").exit_code):
        return connection.stream(code, timeout=timeout)
    try:
        content = Path(phar).expanduser().read_bytes()
    except OSError as error:
        raise Failed(f"The worker cannot read the file that SITEOPS_WP_CLI_PHAR names: {error.strerror}.") from None
    arguments = [connection.php, code, secrets.token_hex(12)]
    return connection.stream(_LEND.read_text(), arguments=arguments, stdin=content, timeout=timeout)
