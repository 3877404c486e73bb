import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import click

from siteops_core.cli.client.api import Api, Fields, Refused, open_api
from siteops_core.cli.client.selecting import Selection, selecting
from siteops_core.cli.groups import siteops
from siteops_core.cli.terminal import json_option, print_json, print_table, printable

POLL_SECONDS = 0.5


@siteops.command()
@click.argument("type", type=click.Choice(["plugin", "theme", "core"]))
@click.argument("slug", default="")
@click.option("--version", help="The version to install.")
@click.option("--package-url", metavar="URL", help="A zip to install.")
@click.option("--waves", help="The size of each wave. By default staging,1,10%,100%.")
@click.option("--soak-seconds", type=int, help="The wait before a wave is checked again. By default 300.")
@click.option("--max-failures", default=0, help="How many sites may fail before the rollout halts.")
@click.option("--include-switched-off", is_flag=True, help="Also where automatic updates are off.")
@click.option("--yes", is_flag=True, help="Start without asking.")
@selecting
@json_option
def rollout(waves: str | None, yes: bool, selection: Selection, as_json: bool, **fields: object) -> None:
    """Roll a release out in waves. It shows the plan, asks you to confirm, and shows the progress.

    Without a selection it is for every environment that runs the plugin, theme or core. Here --environment also takes
    the ids of environments. The rollout needs a running worker, and outlives this command.
    """
    api, say = open_api(), partial(click.echo, err=as_json)
    if selection.environment and selection.environment.replace(",", "").isdigit():
        fields["environments"], selection = selection.environment.split(","), replace(selection, environment=None)
    state = api.post("/rollouts", fields | {"select": selection.selector(api), "waves": waves and waves.split(",")})
    path = f"/rollouts/{state['rollout_id']}"
    rows = [(each["wave"] or "-", each["name"], each["environment"], each["reason"]) for each in state["targets"]]
    print_table(["Wave", "Site", "Environment", "Skipped because"], rows, err=as_json)
    count = sum(each["status"] == "pending" for each in state["targets"])
    name = "WordPress" if state["type"] == "core" else f"{state['type']} {state['slug']}"
    release = f"{name} {state['version'] or ''}".strip()
    question = f"Roll {release} out to {count} {'environment' if count == 1 else 'environments'}?"
    if count and (yes or click.confirm(printable(question), err=as_json)):
        api.post(f"{path}/start")
        say(f"Started rollout {state['rollout_id']}. It goes on if you stop watching.")
        state = _follow(api, path, state, say)
        counts = Counter(each["status"].replace("_", " ") for each in state["targets"])
        tally = ", ".join(f"{number} {status}" for status, number in counts.items())
        summary, has_failed = (
            f"Rollout {state['rollout_id']} {state['status']}: {tally}.",
            state["status"] != "completed",
        )
    else:
        summary, has_failed = "Nothing was changed." if count else printable(state["summary"]), False
        state = api.post(f"{path}/cancel")
    if as_json:
        print_json(state)
    if has_failed:
        raise Refused(summary)
    say(summary)


def _follow(api: Api, path: str, shown: Fields, say: Callable[[str], None]) -> Fields:
    while shown["status"] in ("planned", "running", "paused"):
        time.sleep(POLL_SECONDS)
        state, known = api.get(path), set(map(_line, shown["targets"]))
        for line in map(_line, state["targets"]):
            if line not in known:
                say(line)
        if state["soak_until"] and state["soak_until"] != shown["soak_until"]:
            say(f"Wave {state['wave']} soaks until {state['soak_until']} UTC.")
        if state["status"] == "paused" and shown["status"] != "paused":
            say("Paused.")
        shown = state
    return shown


def _line(target: Fields) -> str:
    said = [f"Wave {target['wave']}, {target['name']} ({target['environment']}): {target['status'].replace('_', ' ')}."]
    if target["reason"]:
        said.append(target["reason"])
    if target["database_changed"]:
        backup = f"Backup {target['backup_id']} is" if target["backup_id"] else "There is no backup"
        said.append(f"The update changed the database. {backup} from before that.")
    return printable(" ".join(said))
