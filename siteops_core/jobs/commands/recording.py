"""Puts what a person runs into the log of each site, before it runs."""

from collections.abc import Sequence

from siteops_core.base.context import Context
from siteops_core.jobs.models import Job
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sites.models import Environment


def record_run(ctx: Context, job: Job, targets: Sequence[Environment], what: str, **context: object) -> None:
    """Code may hold a secret, so it stays with the job."""
    for each in targets:
        said = f"Ran {what} on {each.label}"
        record(
            ctx, each.site.subject, Action.EXECUTED, said, job_id=job.job_id, environment=each.environment, **context
        )
