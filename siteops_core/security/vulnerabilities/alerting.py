"""Tells the operator once of each flaw on each environment, in one mail however many sites it strikes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Any

from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.base.installation import Installation
from siteops_core.base.mail import Mail
from siteops_core.base.recurring import recurring
from siteops_core.organization.alerts.kinds import Finding, condition
from siteops_core.organization.alerts.models import Alert, Urgency
from siteops_core.organization.alerts.raising import refresh_if_changed, take_news
from siteops_core.organization.users.operator import alert_operator
from siteops_core.security.notices.facts import at_most_a_page
from siteops_core.security.vulnerabilities.importing import FlawsLearned
from siteops_core.security.vulnerabilities.matching import Hit, hits
from siteops_core.security.vulnerabilities.models import Attribution, Flaw
from siteops_core.sites.findings import found_at, looked_at
from siteops_core.wordpress.inventory.places import Place, places

Exposed = Mapping[int, Mapping[str, Hit]]
"""By environment id, and then by a name for the flaw that outlasts an import."""
MOST_NAMED = 20


@condition("vulnerable", "Vulnerable", Urgency.HIGH, needs=Right.STAFF, of_environments=False, is_polled=False)
def vulnerable_sites(ctx: Context, _: int | None) -> Iterator[Finding]:
    """Not for customers, as the threats themselves are: some are not yet public."""
    exposed = _exposed(ctx, places(ctx))
    for row in ctx.db.execute(looked_at(None)) if exposed else ():
        if flaws := exposed.get(row.environment_id):
            slugs = ", ".join(sorted({hit.product[1] for hit in flaws.values()}))
            yield found_at(row, slugs, marks=list(flaws), evidence=sorted(hit.flaw.title for hit in flaws.values()))


@recurring("threat-alerts", every=timedelta(minutes=1))
def alert_of_threats(installation: Installation) -> None:
    """Mail the operator about sites on which a sync has found a critical or high vulnerability."""
    with installation.calling_out() as ctx:
        refresh_if_changed(ctx, vulnerable_sites)
        if ctx.db.scalar(select(Alert.alert_id).filter_by(kind="vulnerable").where(Alert.unmailed.is_not(None))):
            alert_at_once(ctx, FlawsLearned())


@subscriber
def alert_at_once(ctx: Context, event: FlawsLearned) -> None:
    if untold := {alert.environment_id: marks for alert, marks in take_news(ctx, vulnerable_sites)}:
        exposed = _exposed(ctx, where := places(ctx))
        news = {
            each: {key: hit for key, hit in exposed[each].items() if key in untold[each]}
            for each in where
            if each in untold
        }
        alert_operator(ctx, _mail(ctx, news, where))


def _exposed(ctx: Context, where: Mapping[int, Place]) -> Exposed:
    exposed: defaultdict[int, dict[str, Hit]] = defaultdict(dict)
    for hit in hits(ctx, where):
        if hit.is_certain and hit.flaw.severity:
            key = "|".join((*hit.product, hit.flaw.code))
            for environment_id in hit.environment_ids:
                exposed[environment_id][key] = hit
    return exposed


def _mail(ctx: Context, news: Exposed, where: Mapping[int, Place]) -> Mail:
    by_flaw: dict[str, tuple[Hit, list[str]]] = {}
    for environment_id, flaws in news.items():
        for key, hit in flaws.items():
            by_flaw.setdefault(key, (hit, []))[1].append(where[environment_id].label)
    worst_first = sorted(by_flaw.values(), key=lambda pair: (pair[0].flaw.severity != "critical", -len(pair[1])))
    ids = [hit.flaw.row_id for hit, _ in worst_first if hit.flaw.audited_version is None][:1000]
    records = select(Flaw.flaw_id, Flaw.link, Attribution.copyrights).join(Attribution).where(Flaw.flaw_id.in_(ids))
    rows = ctx.db.execute(records).all()
    links = {flaw_id: link for flaw_id, link, _ in rows}
    lines = [
        f"{hit.flaw.severity}, {' '.join(hit.product)}: {hit.flaw.title[:150]} "
        f"{links.get(hit.flaw.row_id, '') if hit.flaw.audited_version is None else ''} "
        f"On {len(labels):,}: {', '.join(labels[:MOST_NAMED])}"
        for hit, labels in worst_first
    ]
    notices = dict.fromkeys(notice for *_, copyrights in rows for notice in _notices(copyrights))
    names = {where[each].site_id: where[each].name for each in news}
    subject = f"Newly vulnerable: {f'{len(names):,} sites' if len(names) > 1 else next(iter(names.values()))}"
    said = "These flaws are critical or high. GET /security-threats lists every site that has them."
    return Mail(subject, [said], bullets=[*at_most_a_page(lines), *list(notices)[:10]])


def _notices(copyrights: Mapping[str, Any]) -> list[str]:
    return [" ".join(map(str, each.values())) for each in copyrights.values() if isinstance(each, dict)]
