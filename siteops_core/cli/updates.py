import click
from pydantic_core import from_json

from siteops_core.cli.groups import siteops
from siteops_core.cli.opening import open_installation
from siteops_core.cli.terminal import json_option, print_json, print_table, printable
from siteops_core.updates.pending.applying import apply_updates
from siteops_core.updates.pending.listing import entries_of, needs_a_person, pending_updates
from siteops_core.updates.pending.schemas import Application, ChosenUpdate
from siteops_core.updates.pending.standing import Standing
from siteops_core.updates.rollouts import statuses
from siteops_core.updates.rollouts.reading import reach_rollout, rollout_records
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.versions import version_key


@siteops.group(invoke_without_command=True)
@json_option
@click.pass_context
def updates(command: click.Context, as_json: bool) -> None:
    """List the pending updates, with what keeps each from going out."""
    if command.invoked_subcommand:
        return
    with open_installation().reading() as ctx:
        if as_json:
            print_json([from_json(each) for each in pending_updates(ctx)])
            return
        entries = entries_of(ctx, Standing(ctx))
    rows = [
        (
            each.type or "",
            each.slug,
            each.version or "",
            each.count(),
            each.state.replace("_", " "),
            len(each.fixes),
            each.rollout_id or "",
            needs_a_person(each) or "",
        )
        for each in entries
    ]
    if rows:
        print_table(["Type", "Slug", "Version", "Environments", "State", "Fixes", "Rollout", "Needs you"], rows)
    else:
        click.echo("Everything is up to date.")


@updates.command("apply")
@click.argument("slugs", nargs=-1)
@click.option("--include-switched-off", is_flag=True, help="Also where automatic updates are off.")
@click.option("--yes", is_flag=True, help="Start without asking.")
def apply_pending(slugs: tuple[str, ...], include_switched_off: bool, yes: bool) -> None:
    """Send the pending updates, or those of SLUGS, through rollouts. It needs a running worker."""
    installation = open_installation()
    with installation.writing() as ctx:
        keys = sorted((each.key for each in Standing(ctx).releases()), key=lambda key: version_key(key[2]))
        keys = [key for key in keys if key[1] in slugs]
        if missing := sorted(set(slugs) - {slug for _, slug, _ in keys}):
            raise click.ClickException(f"No update of {missing[0]} is pending. `siteops updates` lists them.")
        older_cores = [key for key in keys if key[0] is ComponentType.CORE][:-1]
        chosen = [ChosenUpdate(type=key[0], slug=key[1], version=key[2]) for key in keys if key not in older_cores]
        asked = Application(updates=chosen or None, include_switched_off=include_switched_off)
        plans = rollout_records(ctx, apply_updates(ctx, asked))
    print_table(["Rollout", "Slug", "Version", "Plan"], [(e.rollout_id, e.slug, e.version, e.summary) for e in plans])
    goes_ahead = yes or click.confirm(printable("Start these rollouts?"))
    with installation.writing() as ctx:
        for each in plans:
            (statuses.start if goes_ahead else statuses.cancel)(ctx, reach_rollout(ctx, each.rollout_id))
    click.echo("Started. `siteops updates` shows how they stand." if goes_ahead else "Nothing was changed.")


@updates.command("skip")
@click.argument("rollout_id", type=click.IntRange(1, 2**53))
def skip_failed_sites(rollout_id: int) -> None:
    """Leave out the sites on which a halted rollout failed, release its hold, and go on."""
    with open_installation().writing() as ctx:
        statuses.skip(ctx, reach_rollout(ctx, rollout_id))
    click.echo(f"Rollout {rollout_id} goes on.")
