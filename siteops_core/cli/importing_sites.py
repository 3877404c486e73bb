import gc
import sys
from typing import BinaryIO

import click

from siteops_core.cli.checking_logins import check_logins
from siteops_core.cli.groups import site
from siteops_core.cli.opening import open_installation
from siteops_core.cli.saved_replies import plan_saved_reply
from siteops_core.cli.terminal import print_table, printable, read_within
from siteops_core.sites.onboarding.import_plan import Plan, carry_out
from siteops_core.sites.onboarding.spreadsheets import plan_spreadsheet
from siteops_core.sites.onboarding.tables import decoded

LOGINS_FAILED = 3
"""The exit status. 1 says that nothing was stored, and 2 is click's own."""


@site.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--dry-run", is_flag=True, help="Check the file and show what would be added.")
@click.option("--encoding", default="utf-8", help="The encoding, such as windows-1250, if no byte order mark says.")
@click.option("--check/--no-check", default=True, help="Try each new login of a CSV afterwards.")
def import_sites(file: BinaryIO, dry_run: bool, encoding: str, check: bool) -> None:
    """Add the sites of a CSV, or of a saved reply to POST /cli/connect. If a row is wrong, nothing is stored."""
    text, installation = decoded(read_within(file, megabytes=64), encoding), open_installation()
    # The plan is many small objects that all stay, which the collector would look through over and over.
    usual = gc.get_threshold()
    click.get_current_context().call_on_close(lambda: gc.set_threshold(*usual))
    gc.set_threshold(200_000)
    is_reply, added = text.lstrip().startswith("{"), {}
    with installation.reading() as ctx:
        plan = (plan_saved_reply if is_reply else plan_spreadsheet)(ctx, text)
    plan.refuse_if_faulty()
    if dry_run:
        _print_sites(plan)
    elif steps := len(plan.sites) + len(plan.environments) or len(plan.accounts):
        bar = click.progressbar(length=steps, label="Importing", file=sys.stderr, show_pos=True)
        with bar, installation.writing() as ctx:
            added = carry_out(ctx, plan, bar.update)
    for note in plan.notes:
        click.echo(printable(note))
    environments = len(plan.environments) + sum(len(each.new.environments) for each in plan.sites)
    counts = f"sites: {len(plan.sites):,}, environments: {environments:,}, accounts: {len(plan.accounts):,}"
    click.echo(f"{'Would add' if dry_run else 'Added'} {counts}. Here already: {plan.already_here:,}.")
    if check and added and not is_reply and not check_logins(installation, added):
        click.echo("The sites were added all the same. Correct those logins, and then sync the sites.", err=True)
        sys.exit(LOGINS_FAILED)


def _print_sites(plan: Plan) -> None:
    rows = [
        (
            *(each.new.name, each.new.site, each.payer.name, where.environment),
            f"{where.username}@{where.address}:{where.port}" if where.address else "",
            where.home_directory,
            "yes" if where.password else "no",
        )
        for each in plan.sites
        for where in each.new.environments
    ]
    if rows:
        print_table(["Site", "Slug", "Account", "Environment", "Login", "Folder", "Password"], rows)
