"""Starts a job on a selection, and follows it to its end."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from siteops_core.cli.client.api import Api, Fields, Refused, open_api
from siteops_core.cli.client.selecting import Command, Selection, selecting
from siteops_core.cli.terminal import json_option, print_json, print_table, printable

LONGEST_PAUSE = 1.0
TASKS_AT_ONCE = 100


def job_options(function: Command) -> Command:
    """The command gets `selection`, `dry_run` and `as_json`, to pass on to `run_job`."""
    dry_run = click.option("--dry-run", is_flag=True, help="Only list the environments that it would work on.")
    return selecting(dry_run(json_option(function)))


def run_job(path: str, body: Fields, *, selection: Selection, dry_run: bool, as_json: bool) -> None:
    """For a route that takes `select` and `async`. The exit status is 1 if the job failed on any site."""
    selection.require()
    api = open_api()
    select = selection.selector(api)
    found = api.post("/targets", {"select": select})
    if dry_run:
        print_targets(found["targets"], as_json)
        return
    if queues := found["unserved_queues"]:
        raise Refused(f"No worker is running. Start `siteops worker --queue {queues[0]}`.")
    follow(api, api.post(path, {**body, "select": select, "async": True})["token"], as_json=as_json)


def print_targets(targets: list[Fields], as_json: bool) -> None:
    if as_json:
        print_json(targets)
    else:
        print_table(["Id", "Site", "Environment"], [(e["site_id"], e["name"], e["environment"]) for e in targets])


def follow(api: Api, token: str, *, as_json: bool) -> None:
    results = []
    try:
        with _progress_bar() as show:
            for result, total in _results(api, token):
                results.append(result)
                show(len(results), total)
                if not as_json:
                    output = result["output"].replace("\r\n", "\n").removesuffix("\n")
                    lines = filter(None, [f"== {result['name']} ==", output, result["error"]])
                    print(printable("\n".join(lines)), flush=True)
    except KeyboardInterrupt:
        api.call("DELETE", f"/my-jobs/{token}")
        raise Refused("Cancelled. The processes on the sites are being ended.") from None
    results.sort(key=lambda each: each["name"])
    failed = [each["name"] for each in results if not each["ok"]]
    if as_json:
        counts = {"job_id": results[0]["job_id"] if results else None, "total": len(results), "failed": len(failed)}
        print_json({"ok": not failed, **counts, "results": results})
    else:
        summary = f"{len(results) - len(failed)} succeeded, {len(failed)} failed"
        click.echo(printable(f"{summary}: {', '.join(failed)}" if failed else f"{summary}."), err=True)
    sys.exit(1 if failed else 0)


def _results(api: Api, token: str) -> Iterator[tuple[dict[str, Any], int]]:
    """Each as soon as it is done, with the number of tasks."""
    path, seen, pause = f"/my-jobs/{token}/tasks", set[int](), 0.05
    while True:
        tasks = api.get(path)
        news = [each["task_id"] for each in tasks if each["state"] == "done" and each["task_id"] not in seen]
        for start in range(0, len(news), TASKS_AT_ONCE):
            for result in api.get(path, {"task_ids": news[start : start + TASKS_AT_ONCE]}):
                yield result, len(tasks)
        seen.update(news)
        if len(seen) == len(tasks):
            return
        time.sleep(pause := min(pause * 1.3, LONGEST_PAUSE))


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None]]:
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    # Redirecting keeps output above the bar on a terminal, and would take it out of a pipe.
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
