import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from sqlalchemy import select

from siteops_core.base.caller import SYSTEM
from siteops_core.base.context import Context
from siteops_core.base.installation import Installation
from siteops_core.cli.choosing_sites import site_named
from siteops_core.cli.groups import siteops
from siteops_core.cli.opening import open_installation
from siteops_core.cli.terminal import json_option, print_json, printable
from siteops_core.jobs.checks import served_queues
from siteops_core.jobs.commands.operations import run_code
from siteops_core.jobs.models import Job, Output, Task, TaskState
from siteops_core.jobs.starting import cancel_job, start_job
from siteops_core.jobs.watching import Watcher
from siteops_core.sites.access import reachable_environments
from siteops_core.sites.models import PRODUCTION, Environment, Site
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.models import Component, Install


@dataclass(frozen=True)
class SiteResult:
    site_id: int | None
    environment_id: int | None
    name: str
    ok: bool
    exit_code: int | None
    error: str | None
    output: str


@siteops.command("run")
@click.argument("code")
@click.option("--site", "sites", multiple=True, metavar="SITE", help="A site's slug, id or name. May be repeated.")
@click.option("--plugin", metavar="SLUG", help="Where this plugin is installed.")
@click.option("--all", "everywhere", is_flag=True, help="Every active site.")
@click.option("--environment", default=PRODUCTION, help="An environment's name, or `all`.")
@json_option
def run_on_sites(
    code: str, sites: Sequence[str], plugin: str | None, everywhere: bool, environment: str, as_json: bool
) -> None:
    """Run shell code on sites; `-` reads it from standard input. The exit status is 1 if it failed on any."""
    if everywhere == bool(sites or plugin):
        raise click.UsageError("Say where to run it: with --site or --plugin, or else with --all.")
    if not (code := sys.stdin.read() if code == "-" else code).strip():
        raise click.BadParameter("must not be empty", param_hint="CODE")
    installation = open_installation()
    with installation.writing() as ctx:
        targets = _targets(ctx, sites, plugin, environment)
        if unserved := sorted({each.site.queue for each in targets}.difference(served_queues(ctx))):
            raise click.ClickException(f"No worker is running. Start `siteops worker --queue {unserved[0]}`.")
        job = start_job(ctx, run_code, code, targets)
    try:
        results = _follow(installation, job, prints=not as_json)
    except KeyboardInterrupt:
        with installation.writing() as ctx:
            cancel_job(ctx, job)
        raise click.ClickException("Cancelled. The processes on the sites are being ended.") from None
    failed = [each.name for each in results if not each.ok]
    if as_json:
        results.sort(key=lambda each: each.name)
        print_json(
            {"ok": not failed, "job_id": job.job_id, "total": job.total, "failed": len(failed), "results": results}
        )
    else:
        summary = f"{len(results) - len(failed)} succeeded, {len(failed)} failed"
        click.echo(printable(f"{summary}: {', '.join(sorted(failed))}" if failed else f"{summary}."), err=True)
    sys.exit(1 if failed else 0)


def _targets(ctx: Context, sites: Sequence[str], plugin: str | None, environment: str) -> Sequence[Environment]:
    chosen = reachable_environments(SYSTEM).order_by(Site.name, Environment.environment_id)
    if environment.lower() not in ("all", "both"):
        chosen = chosen.where(Environment.environment == environment.capitalize())
    if sites:
        chosen = chosen.where(Site.site_id.in_([site_named(ctx, name).site_id for name in sites]))
    if plugin:
        installs = select(Install.environment_id).join(Component).filter_by(type=ComponentType.PLUGIN, slug=plugin)
        chosen = chosen.where(Environment.environment_id.in_(installs))
    if targets := ctx.db.scalars(chosen).all():
        return targets
    raise click.ClickException("No environment of an active site matches.")


def _follow(installation: Installation, job: Job, *, prints: bool) -> list[SiteResult]:
    console, results = Console(stderr=True), []
    columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    # Redirecting keeps output above the bar on a terminal, and would take it out of a pipe.
    redirects = sys.stdout.isatty()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal, redirect_stdout=redirects
    ) as progress:
        bar = progress.add_task("", total=job.total)
        for result in _results(installation, job):
            results.append(result)
            progress.advance(bar)
            if prints:
                lines = [f"== {result.name} ==", result.output.replace("\r\n", "\n").removesuffix("\n"), result.error]
                print(printable("\n".join(filter(None, lines))), flush=True)
    return results


def _results(installation: Installation, job: Job) -> Iterator[SiteResult]:
    """Each as soon as it is done."""
    seen: set[int] = set()
    done = select(Task.task_id).where(Task.job_id == job.job_id, Task.state == TaskState.DONE)
    with closing(installation.part(Watcher).watch(job)) as watch:
        while len(seen) < job.total:
            watch.wait(1)
            with installation.reading() as ctx:
                news = sorted(set(ctx.db.scalars(done)) - seen)
                results = [_result(ctx, ctx.db.get_one(Task, task_id)) for task_id in news]
            seen.update(news)
            yield from results


def _result(ctx: Context, task: Task) -> SiteResult:
    output = ctx.db.scalars(select(Output.text).where(Output.task_id == task.task_id).order_by(Output.output_id))
    return SiteResult(
        task.site_id, task.environment_id, task.label, task.ok, task.exit_code, task.error, "".join(output)
    )
