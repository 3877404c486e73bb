from collections.abc import Callable, Sequence

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.schemas import Done, Reply
from siteops_core.base.web.endpoints import Trait, endpoint
from siteops_core.jobs.commands.schemas import DryRun, Targeted
from siteops_core.jobs.commands.targets import dry_run_of, targets_of
from siteops_core.sites.labels import add_labels, label_counts, remove_labels
from siteops_core.sites.models import Site
from siteops_core.sites.selector import Words


class LabelInUse(Reply):
    label: str
    sites: int


class LabelChange(Targeted):
    labels: Words


class SitesChanged(Done):
    sites: int
    """How many were selected."""
    changed: int
    """How many of those were not that way already."""


@endpoint("GET", "/labels", needs=Right.SITES)
def list_labels(ctx: Context) -> list[LabelInUse]:
    """The labels of the caller's sites."""
    return [LabelInUse(label=text, sites=count) for text, count in label_counts(ctx)]


@endpoint("POST", "/labels/add", needs=Right.ADMIN, traits=Trait.GRANTS)
def label_sites(ctx: Context, body: LabelChange) -> SitesChanged | DryRun:
    """Give labels to the sites of the targets."""
    return _change(ctx, body, add_labels)


@endpoint("POST", "/labels/remove", needs=Right.ADMIN, traits=Trait.GRANTS)
def unlabel_sites(ctx: Context, body: LabelChange) -> SitesChanged | DryRun:
    """Take labels from the sites of the targets."""
    return _change(ctx, body, remove_labels)


def _change(
    ctx: Context, body: LabelChange, change: Callable[[Context, Site, Sequence[str]], bool]
) -> SitesChanged | DryRun:
    targets = targets_of(ctx, body)
    if body.dry_run:
        return dry_run_of(targets)
    sites = sorted({each.site for each in targets}, key=lambda site: site.site_id)
    return SitesChanged(sites=len(sites), changed=sum(change(ctx, site, body.labels) for site in sites))
