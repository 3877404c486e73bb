"""Runs each scheduled script at its time, at most once."""

from collections import defaultdict
from datetime import timedelta

from sqlalchemy import bindparam, select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.base.installation import Installation
from siteops_core.base.mail import Mail, send_mail
from siteops_core.base.recurring import recurring
from siteops_core.jobs.claims import TaskFinished
from siteops_core.jobs.commands.operations import run_code
from siteops_core.jobs.models import Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.recipes.models import ScheduledScript, ScriptStatus
from siteops_core.jobs.recipes.schemas import PendingScript
from siteops_core.jobs.scheduling.pausing import may_start_changes
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.timeline import note_on_timeline
from siteops_core.jobs.work import Work
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.organization.users.identity import avatar_url
from siteops_core.organization.users.limits import within_sites
from siteops_core.organization.users.models import User
from siteops_core.sites.access import is_guest, reachable_environments
from siteops_core.sites.models import Environment, Site
from siteops_core.sites.showing import Fields, script_fields

_WAITING = select(ScheduledScript).filter_by(status=ScriptStatus.SCHEDULED).order_by(ScheduledScript.run_at)
_OF_SITE = (
    _WAITING.add_columns(User.name.label("author"), User.email)
    .join(User)
    .where(ScheduledScript.environment_id.in_(select(Environment.environment_id).filter_by(site_id=bindparam("id"))))
)


@operation("scheduled-script", lane=Lane.COMMAND)
def run_script(work: Work, code: str) -> None:
    run_code(work, code)
    note_on_timeline(work, "Ran a scheduled script")


@recurring("start-scheduled-scripts", every=timedelta(minutes=1))
def start_due_scripts(installation: Installation) -> None:
    """Start the scheduled scripts whose time has come."""
    while True:
        with installation.writing() as ctx:
            due = _WAITING.where(ScheduledScript.run_at <= now()).limit(1).with_for_update(skip_locked=True)
            if not may_start_changes(ctx) or (script := ctx.db.scalar(due)) is None:
                return
            _start(ctx, script)


def _start(ctx: Context, script: ScheduledScript) -> None:
    author, target = script.author, script.environment
    reached = reachable_environments(within_sites(author.as_caller, script.sites_limit))
    if ctx.db.scalar(reached.where(Environment.environment_id == script.environment_id)):
        script.status, ctx.caller = ScriptStatus.DONE, author.as_caller
        job = start_job(ctx, run_script, script.code, [target])
        said = f"Started a scheduled script on {target.label}"
        record(ctx, target.site.subject, Action.EXECUTED, said, script_id=script.script_id, job_id=job.job_id)
    else:
        script.status = ScriptStatus.REFUSED
        said = f"Did not run a scheduled script on {target.label}: {author.name} no longer has access to the site"
        record(ctx, target.site.subject, Action.FAILED, said, script_id=script.script_id)


@subscriber
def tell_author_of_failure(ctx: Context, event: TaskFinished) -> None:
    task = event.task
    if task.job.operation != run_script.name or task.ok or task.error_code == "cancelled":
        return
    if author := ctx.db.get(User, task.job.user_id or 0):
        facts = {"Reason": task.error, "Output": f"GET /my-jobs/{task.job.token}"}
        send_mail(ctx, [author.email], Mail(f"Your scheduled script failed on {task.label}", facts=facts))


@script_fields.answer
def show_pending_scripts(ctx: Context, site: Site) -> Fields:
    pending = defaultdict(list)
    for script in ctx.db.connection().execute(_OF_SITE, {"id": site.site_id}):
        if script.user_id != ctx.caller.user_id and is_guest(ctx, site.site_id):
            continue
        shown = PendingScript.model_validate(script._asdict() | {"author_avatar": avatar_url(script.email)})
        pending[script.environment_id].append(shown.model_dump(mode="json"))
    return {each: {"scheduled_scripts": scripts} for each, scripts in pending.items()}
