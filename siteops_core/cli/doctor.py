import click

from siteops_core.base.checks import Check, Lacking, Unwell
from siteops_core.cli.groups import siteops
from siteops_core.cli.opening import open_installation
from siteops_core.cli.terminal import printable
from siteops_core.cli.unknown_settings import unknown_variables


@siteops.command()
def doctor() -> None:
    """Check the installation, and say how to mend what is wrong. It exits with 1 on a FAIL, but not on a WARN."""
    installation = open_installation()
    click.echo(f"ok    database: {installation.database.url.render_as_string()}")
    for sentence in unknown_variables(installation):
        click.secho(f"WARN  settings: {printable(sentence)}", fg="yellow")
    is_well = True
    for each in installation.declared.all(Check):
        try:
            click.echo(f"ok    {each.name}: {printable(each.run(installation))}")
        except Lacking as lack:
            click.secho(f"WARN  {each.name}: {printable(lack)}", fg="yellow")
        except Unwell as fault:
            is_well = False
            click.secho(f"FAIL  {each.name}: {printable(fault)}", fg="red")
    raise SystemExit(0 if is_well else 1)
