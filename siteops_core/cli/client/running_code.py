import sys
from typing import Any

import click

from siteops_core.cli.client.following import job_options, run_job
from siteops_core.cli.groups import siteops


@siteops.command("run")
@click.argument("code")
@job_options
def run_on_sites(code: str, **options: Any) -> None:
    """Run shell code on sites. With `-` it is read from standard input.

    The exit status is 1 if it failed on any site.
    """
    if not (code := sys.stdin.read() if code == "-" else code).strip():
        raise click.BadParameter("must not be empty", param_hint="CODE")
    run_job("/run/code", {"code": code}, **options)
