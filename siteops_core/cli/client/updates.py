import re
from collections.abc import Sequence
from typing import Any

import click

from siteops_core.cli.client.api import Api, Fields, Refused, open_api
from siteops_core.cli.client.selecting import Selection, selected_ids, selecting
from siteops_core.cli.groups import Unique, siteops
from siteops_core.cli.terminal import json_option, print_json, print_table


@siteops.group(cls=Unique, invoke_without_command=True)
@selecting
@json_option
def updates(selection: Selection, as_json: bool) -> None:
    """List the pending updates, with what keeps each from going out."""
    if click.get_current_context().invoked_subcommand:
        if any((selection.sites, selection.fields, selection.environment, selection.everywhere, as_json)):
            raise click.UsageError("Put the options after the subcommand, as in `siteops updates apply --site shop`.")
        return
    api = open_api()
    entries = pending_for(api, selected_ids(api, selection))
    if as_json:
        print_json(entries)
        return
    rows = [
        (
            *(each["type"] or "", each["slug"], each["version"] or "", len(each["environments"])),
            *(each["state"].replace("_", " "), len(each["fixes"]), each["rollout_id"] or "", each["needs_you"] or ""),
        )
        for each in entries
    ]
    if rows:
        print_table(["Type", "Slug", "Version", "Environments", "State", "Fixes", "Rollout", "Needs you"], rows)
    else:
        click.echo("Everything is up to date.")


def pending_for(api: Api, environment_ids: set[int] | None) -> Sequence[Fields]:
    entries: list[dict[str, Any]] = api.get("/updates")
    if environment_ids is None:
        return entries
    for each in entries:
        each["environments"] = [one for one in each["environments"] if one["environment_id"] in environment_ids]
    return [each for each in entries if each["environments"]]


def releases_of(api: Api, slugs: Sequence[str]) -> list[Fields] | None:
    """For `updates` of POST /updates/apply. A site is offered each branch of WordPress, and needs only the newest."""
    offered = [each for each in api.get("/updates") if each["slug"] in slugs and each["version"]] if slugs else []
    if missing := sorted(set(slugs) - {each["slug"] for each in offered}):
        raise Refused(f"No update of {missing[0]} is pending. `siteops updates` lists them.")
    offered.sort(key=lambda each: [int(part) for part in re.findall("[0-9]{1,9}", each["version"])])
    older_cores = [each for each in offered if each["type"] == "core"][:-1]
    chosen = (each for each in offered if each not in older_cores)
    return [{name: each[name] for name in ("type", "slug", "version")} for each in chosen] or None


@updates.command("apply")
@click.argument("slugs", nargs=-1)
@click.option("--include-switched-off", is_flag=True, help="Also where automatic updates are off.")
@click.option("--yes", is_flag=True, help="Start without asking.")
@selecting
@json_option
def apply_pending(
    slugs: Sequence[str], include_switched_off: bool, yes: bool, selection: Selection, as_json: bool
) -> None:
    """Send the pending updates, or those of SLUGS, through rollouts. It needs a running worker."""
    api = open_api()
    asked = {"updates": releases_of(api, slugs), "select": selection.selector(api)}
    plans = api.post("/updates/apply", asked | {"include_switched_off": include_switched_off})["rollouts"]
    rows = [(each["rollout_id"], each["slug"], each["version"], each["summary"]) for each in plans]
    if not (as_json and yes):
        print_table(["Rollout", "Slug", "Version", "Plan"], rows, err=as_json)
    step = "start" if yes or click.confirm("Start these rollouts?", err=as_json) else "cancel"
    moved = [api.post(f"/rollouts/{each['rollout_id']}/{step}") for each in plans]
    if as_json:
        print_json(moved)
    else:
        click.echo("Started. `siteops updates` shows how they stand." if step == "start" else "Nothing was changed.")


@updates.command("skip")
@click.argument("rollout_id", type=click.IntRange(1, 2**53))
def skip_failed_sites(rollout_id: int) -> None:
    """Continue a halted rollout without the sites that failed, and release its hold."""
    open_api().post(f"/rollouts/{rollout_id}/skip")
    click.echo(f"Rollout {rollout_id} goes on.")
