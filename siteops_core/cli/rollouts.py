import time
from collections import Counter

import click

from siteops_core.base.clock import as_text
from siteops_core.base.installation import Installation
from siteops_core.cli.groups import siteops
from siteops_core.cli.opening import open_installation
from siteops_core.cli.terminal import print_table, printable
from siteops_core.updates.rollouts import statuses
from siteops_core.updates.rollouts.models import Status, TargetStatus
from siteops_core.updates.rollouts.planning import plan_rollout
from siteops_core.updates.rollouts.reading import reach_rollout, rollout_record
from siteops_core.updates.rollouts.schemas import (
    USUAL_SOAK_SECONDS,
    USUAL_WAVES,
    NewRollout,
    RolloutRecord,
    TargetRecord,
)
from siteops_core.updates.runs import database_note
from siteops_core.wordpress.components import UPDATABLE

POLL_SECONDS = 0.5


@siteops.command()
@click.argument("type", type=click.Choice([kind.value for kind in UPDATABLE]))
@click.argument("slug", default="")
@click.option("--version", help="The version to install.")
@click.option("--package-url", metavar="URL", help="A zip to install.")
@click.option("--environment", "environments", multiple=True, metavar="ID", help="By default, all that run it.")
@click.option("--waves", default=",".join(USUAL_WAVES), help="The size of each wave.")
@click.option("--soak-seconds", default=USUAL_SOAK_SECONDS, help="The wait before a wave is checked again.")
@click.option("--max-failures", default=0, help="It halts at one more than this.")
@click.option("--include-switched-off", is_flag=True, help="Also where automatic updates are off.")
@click.option("--yes", is_flag=True, help="Start without asking.")
def rollout(environments: tuple[str, ...], waves: str, yes: bool, **fields: object) -> None:
    """Show the plan for a release, ask, and follow it. It needs a running worker, and outlives this command."""
    new = NewRollout.model_validate({**fields, "environments": list(environments) or None, "waves": waves.split(",")})
    installation = open_installation()
    with installation.writing() as ctx:
        plan = rollout_record(ctx, plan_rollout(ctx, new))
    rows = [(each.wave or "-", each.name, each.environment, each.reason) for each in plan.targets]
    print_table(["Wave", "Site", "Environment", "Skipped because"], rows)
    count = sum(each.status is TargetStatus.PENDING for each in plan.targets)
    goes_ahead = count and (yes or click.confirm(printable(f"Roll {new.name} out to {count} environments?")))
    with installation.writing() as ctx:
        (statuses.start if goes_ahead else statuses.cancel)(ctx, reach_rollout(ctx, plan.rollout_id))
    if not goes_ahead:
        click.echo("Nothing was changed." if count else printable(plan.summary))
        return
    click.echo(f"Started rollout {plan.rollout_id}. It goes on if you stop watching.")
    ended = _follow(installation, plan)
    counts = Counter(each.status.replace("_", " ") for each in ended.targets)
    summary = f"Rollout {ended.rollout_id} {ended.status}: {', '.join(f'{n} {name}' for name, n in counts.items())}."
    if ended.status is not Status.COMPLETED:
        raise click.ClickException(summary)
    click.echo(summary)


def _follow(installation: Installation, shown: RolloutRecord) -> RolloutRecord:
    while shown.status in (Status.PLANNED, Status.RUNNING, Status.PAUSED):
        time.sleep(POLL_SECONDS)
        with installation.reading() as ctx:
            state = rollout_record(ctx, reach_rollout(ctx, shown.rollout_id))
        known = set(map(_line, shown.targets))
        for line in map(_line, state.targets):
            if line not in known:
                click.echo(line)
        if state.soak_until and state.soak_until != shown.soak_until:
            click.echo(f"Wave {state.wave} soaks until {as_text(state.soak_until)} UTC.")
        if state.status is Status.PAUSED and shown.status is not Status.PAUSED:
            click.echo("Paused.")
        shown = state
    return shown


def _line(target: TargetRecord) -> str:
    said = f"Wave {target.wave}, {target.name} ({target.environment}): {target.status.replace('_', ' ')}."
    note = database_note(target.database_changed, target.backup_id)
    return printable(" ".join(filter(None, [said, target.reason, note])))
