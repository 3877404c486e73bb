"""Who reaches a domain: members of a linked account, and of one that pays for a linked account's site."""

from sqlalchemy import ColumnElement, select, true

from siteops_core.base.caller import Caller, Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, NotFound
from siteops_core.base.web.endpoints import Lookup, finder
from siteops_core.domains.models import Domain, DomainLink
from siteops_core.organization.accounts.access import holds
from siteops_core.sites.models import Site, SiteStatus

REFUSAL = "token_invalid"


def reachable_domains(caller: Caller) -> ColumnElement[bool]:
    """The SQL condition on `Domain`."""
    if caller.has_all_sites:
        return true()
    return _reached(holds(caller, Right.DOMAINS, DomainLink.account_id), holds(caller, Right.DOMAINS, Site.account_id))


def reached_by_account(account_id: int) -> ColumnElement[bool]:
    return _reached(DomainLink.account_id == account_id, Site.account_id == account_id)


def _reached(is_linked: ColumnElement[bool], is_payer: ColumnElement[bool]) -> ColumnElement[bool]:
    paid_for = select(Site.customer_id).where(Site.status == SiteStatus.ACTIVE, is_payer)
    ways = is_linked | DomainLink.account_id.in_(paid_for.correlate(None))
    return Domain.domain_id.in_(select(DomainLink.domain_id).where(ways).correlate(None))


def reach_domain(ctx: Context, wanted: ColumnElement[bool], refusal: str = REFUSAL) -> Domain:
    """Only an administrator learns whether a domain that they cannot reach exists."""
    if domain := ctx.db.scalar(select(Domain).where(wanted, reachable_domains(ctx.caller))):
        return domain
    if ctx.caller.is_admin:
        raise NotFound("There is no such domain.", code=refusal if refusal == "domain_delete_failed" else None)
    raise Forbidden("There is no such domain, or you have no access to it.", code=refusal)


@finder("domain_id")
def find_domain(ctx: Context, lookup: Lookup) -> Domain:
    return reach_domain(ctx, Domain.domain_id == lookup.id, lookup.refusal)
