from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Invalid, Problem
from siteops_core.base.web.endpoints import Trait, endpoint
from siteops_core.jobs.checks import served_queues
from siteops_core.jobs.commands.bulk_tools import command_for_tool
from siteops_core.jobs.commands.named import bodies_of_commands, command_named
from siteops_core.jobs.commands.operations import run_code
from siteops_core.jobs.commands.recording import record_run
from siteops_core.jobs.commands.schemas import Choosing, Chosen, CodeRun, CommandCall, DryRun, ToolRun
from siteops_core.jobs.commands.targets import command_targets, dry_run_of, preview, targets_of
from siteops_core.jobs.results import answer
from siteops_core.jobs.schemas import JobState, Queued
from siteops_core.jobs.starting import start_job


@endpoint("POST", "/targets", needs=Right.SITES, writes=False, traits=Trait.ANY_SCOPE)
def list_targets(ctx: Context, body: Choosing) -> Chosen:
    """The environments that a request with this `select` or `environments` would work on."""
    targets, queues = preview(ctx, body)
    return Chosen.model_construct(targets=targets, unserved_queues=sorted(queues.difference(served_queues(ctx))))


@endpoint("POST", "/run/code", needs=Right.SITES, calls_out=True)
def run_shell_code(ctx: Context, body: CodeRun) -> JobState | Queued | DryRun:
    """Run shell code on environments. Targets beyond the caller's reach are skipped."""
    if not body.code.strip():
        raise Invalid("code", "must not be empty", code="missing_code")
    targets = targets_of(ctx, body)
    if body.dry_run:
        return dry_run_of(targets)
    job = start_job(ctx, run_code, body.code, targets)
    record_run(ctx, job, targets, "code")
    return answer(ctx, job, in_background=body.in_background)


@endpoint("POST", "/sites/cli", needs=Right.SITES, calls_out=True, traits=Trait.ANY_SCOPE, bodies=bodies_of_commands)
def run_named_command(ctx: Context, body: CommandCall) -> JobState | Queued | DryRun | str:
    """Run a named command, such as `sync-data`, on sites."""
    command = command_named(ctx, body.command)
    targets = command_targets(ctx, body)
    if body.dry_run and (body.select or not command.has_own_trial):
        return dry_run_of(targets)
    job = command.start(ctx, targets, (body.model_extra or {}) | ({"dry_run": True} if body.dry_run else {}))
    reply = answer(ctx, job, in_background=body.in_background or body.background or command.never_waits)
    if not (command.raw and isinstance(reply, JobState)):
        return reply
    if not reply.ok:
        # Bare output has no room for `ok`, and a failure is never a plain 200.
        errors = [result.error for result in reply.results or () if result.error]
        raise Problem(" ".join(errors), code="cli_error", status=502, extra=reply.model_dump(exclude={"status"}))
    return reply.response or ""


@endpoint("POST", "/sites/bulk-tools", needs=Right.SITES, calls_out=True, traits=Trait.ANY_SCOPE)
def run_bulk_tool(ctx: Context, body: ToolRun) -> JobState | Queued | DryRun:
    """Run one tool, such as `backup` or `deactivate`, on environments."""
    if not (body.tool and (body.environments or body.select)):
        raise BadRequest("Send a tool and at least one environment.", code="missing_data")
    command, fields = command_for_tool(ctx, body.tool, body.params)
    targets = targets_of(ctx, body)
    if body.dry_run:
        return dry_run_of(targets)
    job = command.start(ctx, targets, fields)
    return answer(ctx, job, in_background=body.in_background)
