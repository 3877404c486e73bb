"""Where plugins take part in an update. Neither answer uses its context, so no transaction is open meanwhile."""

from siteops_core.base.queries import Query
from siteops_core.jobs.work import Work
from siteops_core.sdk import SiteConnection
from siteops_core.updates.models import Update

further_problems = Query[[Work, SiteConnection], dict[str, str]]()
"""By the name of the check."""
follow_up = Query[[Work, Update], list[str]]()
"""A sentence from each step that did something. It raises `StepRefused`."""


class StepRefused(Exception):
    pass
