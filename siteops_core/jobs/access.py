"""Who sees a job."""

from sqlalchemy import ColumnElement, exists, true

from siteops_core.base.context import Context
from siteops_core.jobs.models import Job, Task
from siteops_core.sites.access import reachable_ids


def own_jobs(ctx: Context) -> ColumnElement[bool]:
    """A password that is limited to some sites does not see what its user ran on others."""
    is_own = Job.user_id == ctx.caller.user_id
    return is_own & _within_reach(ctx) if ctx.caller.limits.sites else is_own


def listed_jobs(ctx: Context) -> ColumnElement[bool]:
    if ctx.caller.has_all_sites:
        return true()
    return own_jobs(ctx) | _within_reach(ctx) if ctx.caller.is_staff else own_jobs(ctx)


def _within_reach(ctx: Context) -> ColumnElement[bool]:
    is_beyond = Task.site_id.is_(None) | Task.site_id.not_in(reachable_ids(ctx, ctx.caller))
    return ~exists().where(Task.job_id == Job.job_id, is_beyond)
