"""Everything that a report says."""

from collections.abc import Sequence
from dataclasses import dataclass

from siteops_core.base.context import Context
from siteops_core.billing.formats import Formats, formats
from siteops_core.billing.reports.care import Care, care_of
from siteops_core.billing.reports.periods import end_of, start_of
from siteops_core.billing.reports.scope import Scope
from siteops_core.billing.reports.visitors import Visitors, visitors_of
from siteops_core.sdk import Days
from siteops_core.sites.timeline.entries import timeline_of
from siteops_core.sites.timeline.replies import Entry

MOST_ENTRIES = 100


@dataclass(frozen=True)
class Report:
    name: str
    days: Days
    is_of_account: bool
    sites: Sequence[Care]
    timeline: Sequence[Entry]
    visitors: Visitors
    formats: Formats


def gather(ctx: Context, scope: Scope, days: Days) -> Report:
    """It calls out. An account's report has storage in place of traffic."""
    site_ids = [site.site_id for site in scope.sites]
    return Report(
        name=scope.name,
        days=days,
        is_of_account=scope.account is not None,
        sites=care_of(ctx, scope.sites, days),
        timeline=timeline_of(
            ctx, site_ids, since=start_of(days), before=end_of(days), limit=MOST_ENTRIES, public_only=True
        ),
        visitors=visitors_of(ctx, () if scope.account else scope.sites, days),
        formats=formats(ctx),
    )
