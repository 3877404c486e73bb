"""Tells the operator of names that override another account's, such as after a domain was moved."""

from collections.abc import Iterator, Mapping
from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import selectinload

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.installation import Installation
from siteops_core.base.mail import Mail
from siteops_core.base.recurring import recurring
from siteops_core.domains.models import Domain
from siteops_core.domains.names import is_within, parents, registrable
from siteops_core.domains.ownership import operators_hosts
from siteops_core.organization.alerts.kinds import Finding, condition
from siteops_core.organization.alerts.models import Urgency
from siteops_core.organization.alerts.raising import take_news
from siteops_core.organization.users.operator import alert_operator


@condition("overlap", "Domains overlap", Urgency.HIGH, needs=Right.ADMIN, of_environments=False, is_polled=False)
def overlapping_domains(ctx: Context, _: int | None) -> Iterator[Finding]:
    by_name = {each.name: each for each in ctx.db.scalars(select(Domain).options(selectinload(Domain.links)))}
    hosts = operators_hosts(ctx)
    for name, domain in by_name.items():
        if overlap := _overlap(domain, by_name, hosts):
            yield Finding(key=name, name=name, summary=overlap, marks=[overlap], links={"domain_id": domain.domain_id})


@recurring("domain-overlaps", every=timedelta(hours=1))
def report_overlaps(installation: Installation) -> None:
    """Mail the operator, once, about each domain that overrides a name of another account or of the operator."""
    with installation.writing() as ctx:
        if lines := [f"{alert.name} {alert.summary}." for alert, _ in take_news(ctx, overlapping_domains)]:
            effect = "Whoever has such a domain decides where the visitors and the mail of its names go."
            advice = "Delete it, or give it to the account that owns the name."
            alert_operator(ctx, Mail("Domains overlap between accounts", [effect, advice], bullets=lines))


def _overlap(domain: Domain, by_name: Mapping[str, Domain], hosts: set[str]) -> str:
    if not domain.links:
        return ""
    above = next((by_name[each] for each in parents(domain.name) if each in by_name), None)
    if above and above.account_ids.isdisjoint(domain.account_ids) and (above.links or not domain.is_confirmed):
        return f"lies under {above.name}, which its account does not have"
    if domain.is_confirmed:
        return ""
    if any(is_within(host, domain.name) for host in hosts):
        return "holds a name of this service"
    if not above and registrable(domain.name) != domain.name:
        return "is no registrable name, and its account has no domain above it"
    return ""
