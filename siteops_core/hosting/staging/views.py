from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden
from siteops_core.base.web.endpoints import endpoint
from siteops_core.base.web.replies import JsonItems
from siteops_core.hosting.staging.copying import start_copies
from siteops_core.hosting.staging.schemas import Push, PushStarted
from siteops_core.sites.access import reachable_environments
from siteops_core.sites.listing import targets
from siteops_core.sites.models import Environment, Site
from siteops_core.sites.replies import Target


@endpoint(
    "GET", "/sites/{site_id}/environments/{environment_id}/push-targets", needs=Right.SITES, described_as=list[Target]
)
def list_push_targets(ctx: Context, site: Site, environment: Environment) -> JsonItems:
    """The environments that this one can be pushed to: all others that the caller reaches."""
    return targets(ctx, but=environment.environment_id)


@endpoint("POST", "/sites/environments/push", needs=Right.SITES, writes=True, status=202)
def push_environment(ctx: Context, body: Push) -> PushStarted:
    """Replace one environment's files and database, or a part of them, with another's."""
    source = _reached(ctx, body.source_environment_id, "source")
    target = _reached(ctx, body.target_environment_id, "target")
    token = start_copies(ctx, {target: source}, body).token
    verb = "Trying a copy of" if body.dry_run else "Copying"
    return PushStarted(operation_id=token, token=token, message=f"{verb} {source.label} to {target.label}.")


def _reached(ctx: Context, environment_id: int, role: str) -> Environment:
    """An unknown one is refused as a foreign one is, except to an administrator, who may know that it is unknown."""
    if found := ctx.db.scalar(reachable_environments(ctx.caller).where(Environment.environment_id == environment_id)):
        return found
    refusal = f"There is no such {role} environment, or you have no access to it."
    raise Forbidden(refusal, code=f"invalid_{role}", status=400 if ctx.caller.is_admin else 403)
