import inspect

import click
from sqlalchemy import select

from siteops_core.base.recurring import RecurringTask
from siteops_core.cli.groups import tasks
from siteops_core.cli.opening import open_installation
from siteops_core.cli.terminal import json_option, print_json, print_table
from siteops_core.jobs.models import RecurringRun
from siteops_core.jobs.recurring_runs import run_recurring


@tasks.command("list")
@json_option
def list_tasks(as_json: bool) -> None:
    """List the recurring tasks, each with its last run."""
    installation = open_installation()
    with installation.reading() as ctx:
        runs = {run.name: run for run in ctx.db.scalars(select(RecurringRun))}
    rows = [
        {
            "name": task.name,
            "every_seconds": int(task.every.total_seconds()),
            "last_run": f"{run.finished_at:%Y-%m-%d %H:%M:%S}" if run and run.finished_at else "",
            "error": run.error if run else "",
            "description": (inspect.getdoc(task.run) or "").partition("\n")[0],
        }
        for task in sorted(installation.declared.all(RecurringTask), key=lambda task: task.name)
        for run in [runs.get(task.name)]
    ]
    if as_json:
        print_json(rows)
    else:
        print_table(["Name", "Every (s)", "Last run (UTC)", "Error", "Does"], [list(row.values()) for row in rows])


@tasks.command()
@click.argument("name")
def run(name: str) -> None:
    """Run a recurring task now, in this process. Jobs that it starts need a worker."""
    installation = open_installation()
    task = installation.declared.find(RecurringTask, name)
    if task is None:
        known = ", ".join(sorted(each.name for each in installation.declared.all(RecurringTask)))
        raise click.ClickException(f"There is no task {name}. There are: {known}.")
    finished = run_recurring(installation, task, even_if_done=True)
    if finished is None or finished.error:
        raise click.ClickException(finished.error if finished else f"{name} is already running.")
    click.echo(f"Ran {name}.")
