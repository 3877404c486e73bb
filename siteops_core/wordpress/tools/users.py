from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, RootModel

from siteops_core.base.context import Context
from siteops_core.jobs.commands.named import site_command
from siteops_core.jobs.models import Job, Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Work
from siteops_core.sites.models import Environment
from siteops_core.wordpress.php import run_php
from siteops_core.wordpress.results import checked

SCRIPT = Path(__file__).parent / "remote" / "users.php"


class SiteUser(BaseModel):
    ID: int
    user_login: str
    display_name: str
    user_email: str
    user_registered: str
    roles: str


@site_command("users-fetch")
def start_fetching_users(ctx: Context, targets: Sequence[Environment]) -> Job:
    """Print the WordPress users as JSON."""
    return start_job(ctx, fetch_users, None, targets)


@operation("users-fetch", lane=Lane.COMMAND, locks=(), repeatable=True)
def fetch_users(work: Work, _: None) -> None:
    work.say(checked(RootModel[list[SiteUser]], run_php(work.connection, SCRIPT)).model_dump_json())
