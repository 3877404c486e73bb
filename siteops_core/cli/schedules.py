import inspect
from datetime import datetime

import click
from sqlalchemy import func, select

from siteops_core.base.clock import as_text
from siteops_core.base.installation import Installation
from siteops_core.cli.groups import siteops
from siteops_core.cli.opening import open_installation
from siteops_core.cli.terminal import json_option, print_json, print_table
from siteops_core.jobs.scheduling import pausing
from siteops_core.jobs.scheduling.models import Turn
from siteops_core.jobs.scheduling.overdue import is_overdue
from siteops_core.jobs.scheduling.schedules import Schedule
from siteops_core.jobs.scheduling.turns import start_now
from siteops_core.sites.models import Environment, Site


@siteops.command()
def pause() -> None:
    """Hold back every scheduled change to sites. Backups, syncs and monitors go on."""
    with open_installation().writing() as ctx:
        pausing.pause(ctx)
    click.echo("Scheduled changes to sites are paused. Those that have begun will finish.")


@siteops.command()
def resume() -> None:
    """End a pause. What fell due during it runs now."""
    with open_installation().writing() as ctx:
        pausing.resume(ctx)
    click.echo("Scheduled changes to sites are running.")


@siteops.group()
def schedule() -> None:
    """Work that each environment gets once in a period."""


@schedule.command("list")
@json_option
def list_schedules(as_json: bool) -> None:
    """List the schedules, each with its number of environments and how many are overdue."""
    installation = open_installation()
    with installation.reading() as ctx:
        counted = select(Turn.schedule, func.count(Turn.due_at), func.count().filter(is_overdue(ctx)))
        counts = {name: numbers for name, *numbers in ctx.db.execute(counted.group_by(Turn.schedule))}
        paused = pausing.is_paused(ctx)
    rows = [
        {
            "name": each.name,
            "environments": environments,
            "overdue": overdue,
            "paused": paused and each.changes_sites,
            "description": (inspect.getdoc(each.periods) or "").partition("\n")[0],
        }
        for each in sorted(installation.declared.all(Schedule), key=lambda each: each.name)
        for environments, overdue in [counts.get(each.name, [0, 0])]
    ]
    if as_json:
        print_json(rows)
    else:
        print_table(["Name", "Environments", "Overdue", "Paused", "Does"], [list(row.values()) for row in rows])


@schedule.command("show")
@click.argument("name")
@json_option
def show_schedule(name: str, as_json: bool) -> None:
    """List a schedule's environments with their last start, last success and next turn, the longest owed first."""
    installation = open_installation()
    turns = select(Turn, Site.site, Environment.environment).select_from(Turn).join(Environment).join(Site)
    chosen = turns.where(Turn.schedule == _named(installation, name).name, Turn.due_at.is_not(None))
    with installation.reading() as ctx:
        rows = [
            {
                "site": slug,
                "environment": environment,
                "last_start": _shown(turn.started_at),
                "last_success": _shown(turn.succeeded_at),
                "next": _shown(turn.due_at),
                "error": turn.error,
            }
            for turn, slug, environment in ctx.db.execute(chosen.order_by(Turn.owed_since))
        ]
    if as_json:
        print_json(rows)
    else:
        headings = ["Site", "Environment", "Last start (UTC)", "Last success", "Next", "Error"]
        print_table(headings, [list(row.values()) for row in rows])


@schedule.command("run")
@click.argument("name")
def run_schedule(name: str) -> None:
    """Queue a schedule's work for all of its environments now."""
    installation = open_installation()
    chosen = _named(installation, name)
    with installation.reading() as ctx:
        if chosen.changes_sites and pausing.is_paused(ctx):
            raise click.ClickException("Scheduled changes are paused. End the pause with `siteops resume`.")
    click.echo(f"Environments queued for {name}: {sum(job.total for job in start_now(installation, chosen))}.")


def _named(installation: Installation, name: str) -> Schedule:
    if found := installation.declared.find(Schedule, name):
        return found
    known = ", ".join(sorted(each.name for each in installation.declared.all(Schedule)))
    raise click.ClickException(f"There is no schedule {name}. There are: {known}.")


def _shown(moment: datetime | None) -> str:
    return as_text(moment) if moment else ""
