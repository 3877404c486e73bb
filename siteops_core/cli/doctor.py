import click

from siteops_core.base.checks import Check, Lacking, Unwell
from siteops_core.cli.groups import siteops
from siteops_core.cli.opening import open_installation
from siteops_core.cli.terminal import printable
from siteops_core.cli.unknown_settings import unknown_variables


@siteops.command()
@click.argument("names", nargs=-1)
def doctor(names: tuple[str, ...]) -> None:
    """Check the installation, and say how to mend what is wrong.

    It exits with 1 on a FAIL, but not on a WARN. With NAMES, such as `worker`, it makes only those checks.
    """
    installation = open_installation()
    checks = installation.declared.all(Check)
    if unknown := set(names).difference(each.name for each in checks):
        known = ", ".join(each.name for each in checks)
        raise click.UsageError(f"There is no check {min(unknown)}. There are: {known}.")
    click.echo(f"ok    database: {installation.database.url.render_as_string()}")
    for sentence in unknown_variables(installation):
        click.secho(f"WARN  settings: {printable(sentence)}", fg="yellow")
    is_well = True
    for each in (each for each in checks if each.name in names or not names):
        try:
            click.echo(f"ok    {each.name}: {printable(each.run(installation))}")
        except Lacking as lack:
            click.secho(f"WARN  {each.name}: {printable(lack)}", fg="yellow")
        except Unwell as fault:
            is_well = False
            click.secho(f"FAIL  {each.name}: {printable(fault)}", fg="red")
    raise SystemExit(0 if is_well else 1)
