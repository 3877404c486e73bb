from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.web.endpoints import endpoint
from siteops_core.base.web.replies import JsonItems
from siteops_core.updates.pending.applying import apply_updates
from siteops_core.updates.pending.listing import pending_updates
from siteops_core.updates.pending.schemas import Application, Applied, PendingUpdate
from siteops_core.updates.rollouts.reading import rollout_records


@endpoint("GET", "/updates", needs=Right.SITES, described_as=list[PendingUpdate])
def list_pending_updates(ctx: Context) -> JsonItems:
    """Each release that the caller's environments are offered. What needs a person comes first."""
    return pending_updates(ctx)


@endpoint("POST", "/updates/apply", needs=Right.SITES)
def apply_pending_updates(ctx: Context, body: Application) -> Applied:
    """Plan a rollout for some or all of the pending updates."""
    return Applied(rollouts=rollout_records(ctx, apply_updates(ctx, body)))
