from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict
from siteops_core.base.schemas import Done
from siteops_core.base.web.admission import require_valid_until
from siteops_core.base.web.endpoints import Lookup, endpoint, finder
from siteops_core.jobs.recipes.models import ScheduledScript, ScriptStatus
from siteops_core.jobs.recipes.schemas import NewScript, ScriptAdded, ScriptChange
from siteops_core.organization.users.identity import current_user
from siteops_core.organization.users.limits import sites_limit_of
from siteops_core.sites.access import reach_site
from siteops_core.sites.models import Environment


@finder("script_id")
def find_script(ctx: Context, lookup: Lookup) -> ScheduledScript:
    script = ctx.db.get(ScheduledScript, lookup.id)
    right = Right.SITES if script and script.user_id == ctx.caller.user_id else Right.OWN_SITES
    reach_site(ctx, script.environment.site_id if script else 0, right, lookup.refusal)
    return ctx.db.get_one(ScheduledScript, lookup.id)


@endpoint("POST", "/scripts/schedule", needs=Right.SITES, finds=["environment_id"], refusal="token_invalid")
def schedule_script(ctx: Context, environment: Environment, body: NewScript) -> ScriptAdded:
    """Have shell code run on an environment once, at a local time."""
    script = ScheduledScript(environment=environment, code=body.code, run_at=body.run_at.moment)
    _sign(ctx, script)
    ctx.db.add(script)
    ctx.db.flush()
    return ScriptAdded(script_id=script.script_id)


@endpoint("POST", "/scripts/{script_id}", needs=Right.SITES, refusal="token_invalid")
def update_script(ctx: Context, script: ScheduledScript, body: ScriptChange) -> Done:
    """Change a script's code or time. It will then run as the caller."""
    _require_waiting(ctx, script)
    script.code = body.code or script.code
    script.run_at = body.run_at.moment if body.run_at else script.run_at
    _sign(ctx, script)
    return Done()


@endpoint("DELETE", "/scripts/{script_id}", needs=Right.SITES, refusal="token_invalid")
def cancel_script(ctx: Context, script: ScheduledScript) -> Done:
    """Cancel a script whose time has not come."""
    _require_waiting(ctx, script)
    ctx.db.delete(script)
    return Done()


def _sign(ctx: Context, script: ScheduledScript) -> None:
    require_valid_until(ctx.caller, script.run_at)
    script.author, script.sites_limit = current_user(ctx), sites_limit_of(ctx.caller)


def _require_waiting(ctx: Context, script: ScheduledScript) -> None:
    if ctx.locked(script).status is not ScriptStatus.SCHEDULED:
        raise Conflict(f"This script's time has come, and it is {script.status}. Schedule a new one.")
