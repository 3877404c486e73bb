"""Tells the updates area what the advisory feed knows."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.security.vulnerabilities.feeds import feed_in_use
from siteops_core.security.vulnerabilities.models import Flaw
from siteops_core.security.vulnerabilities.ranges import Range
from siteops_core.updates.fixes import Advisory, advisories_on
from siteops_core.wordpress.directory.client import Product

_FACTS = (Flaw.advisory, Flaw.title, Flaw.severity, Flaw.cve, Flaw.link)
_RANGE = (Flaw.lowest, Flaw.includes_lowest, Flaw.highest, Flaw.includes_highest)


@advisories_on.answer
def find_advisories(ctx: Context, products: Collection[Product]) -> Mapping[Product, Sequence[Advisory]]:
    if (feed := feed_in_use(ctx)) is None:
        return {}
    found: defaultdict[Product, list[Advisory]] = defaultdict(list)
    slugs = sorted({slug.lower() for _, slug in products})
    wanted = select(Flaw.type, Flaw.slug, *_FACTS, *_RANGE).where(Flaw.feed_id == feed.feed_id)
    for start in range(0, len(slugs), 10_000):
        for row in ctx.db.connection().execute(wanted.where(Flaw.slug.in_(slugs[start : start + 10_000]))).all():
            found[row[0], row[1]].append(Advisory._make((*row[2:7], Range._make(row[7:]).holds)))
    return {(kind, slug): found[kind, slug.lower()] for kind, slug in products if (kind, slug.lower()) in found}
