from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from siteops_core.base.context import Context
from siteops_core.base.schemas import Count
from siteops_core.jobs.commands.named import site_command
from siteops_core.jobs.models import Job, Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.timeline import note_on_timeline
from siteops_core.jobs.work import Failed, Work
from siteops_core.sites.models import Environment
from siteops_core.wordpress.php import Boot, run_php
from siteops_core.wordpress.results import checked

SCRIPT = Path(__file__).parent / "remote" / "permissions.php"


class Tally(BaseModel):
    changed: Count
    refused: Count
    first_refused: str


@site_command("reset-permissions")
def start_resetting_permissions(ctx: Context, targets: Sequence[Environment]) -> Job:
    """Give folders the mode 755, and files 644."""
    return start_job(ctx, reset_permissions, None, targets)


@operation("reset-permissions", lane=Lane.COMMAND, repeatable=True)
def reset_permissions(work: Work, _: None) -> None:
    tally = checked(Tally, run_php(work.connection, SCRIPT, boot=Boot.NONE, timeout=3600))
    work.say(f"Modes changed: {tally.changed:,}.")
    if tally.refused:
        raise Failed(f"This login may not change {tally.refused:,} of the files, such as {tally.first_refused[:300]}.")
    note_on_timeline(work, "Reset file permissions")
