"""Domains as the caller may see them, on their own and within sites and accounts."""

from sqlalchemy import func, select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.paging import on_page
from siteops_core.domains.access import reachable_domains, reached_by_account
from siteops_core.domains.mail.models import MailName, Purpose
from siteops_core.domains.models import Domain, DomainLink
from siteops_core.domains.proofs import proof_for
from siteops_core.domains.registrations import registration_of
from siteops_core.domains.schemas import ConnectedSite, DomainListing, WholeDomain
from siteops_core.organization.accounts.access import holds
from siteops_core.organization.accounts.metrics import Among, domain_counts
from siteops_core.organization.accounts.models import Account
from siteops_core.organization.accounts.overview import AccountDomain, account_domains
from siteops_core.sites.access import reachable
from siteops_core.sites.models import Environment, Site
from siteops_core.sites.replies import AccountName, DomainName
from siteops_core.sites.showing import customer_domains


def listing(ctx: Context) -> list[DomainListing]:
    columns = (Domain.domain_id, Domain.name, Domain.remote_id, Domain.provider_id, Domain.status, Domain.expires_at)
    rows = ctx.db.execute(on_page(ctx, select(*columns).where(reachable_domains(ctx.caller)).order_by(Domain.name)))
    return [DomainListing.model_validate(row) for row in rows]


def details_of(ctx: Context, domain: Domain) -> dict[str, str]:
    details = {}
    for claim in ctx.db.scalars(
        select(MailName).where(MailName.domain_id == domain.domain_id, MailName.remote_id != "")
    ):
        if claim.purpose is Purpose.FORWARDING:
            details["mailgun_forwarding_id"] = claim.remote_id
        else:
            details.update(mailgun_id=claim.remote_id, mailgun_zone=claim.name)
    return details


def whole_domain(ctx: Context, domain: Domain) -> WholeDomain:
    linked = [link.account_id for link in domain.links]
    is_customer = Account.account_id.in_(select(Site.customer_id).where(reachable(ctx.caller, Right.DOMAINS)))
    accounts = select(Account.account_id, Account.name).where(
        Account.account_id.in_(linked), holds(ctx.caller, Right.LOGIN, Account.account_id) | is_customer
    )
    environments = (
        select(Site.site_id.label("id"), Site.name, Environment.environment)
        .join(Environment)
        .where(Site.customer_id.in_(linked) | Site.account_id.in_(linked), reachable(ctx.caller))
        .order_by(Site.name, Environment.environment_id)
    )
    provider = registration_of(ctx, domain)
    return WholeDomain(
        **dict(DomainListing.model_validate(domain)),
        provider=provider,
        accounts=[AccountName.model_validate(row) for row in ctx.db.execute(accounts.order_by(Account.name))],
        connected_sites=[ConnectedSite.model_validate(row) for row in ctx.db.execute(environments)],
        details=details_of(ctx, domain),
        auto_renew=domain.auto_renew,
        confirmed=domain.is_confirmed,
        proof=proof_for(ctx, domain.name, min(linked)) if linked and not domain.is_confirmed else None,
    )


@customer_domains.answer
def domains_of_account(ctx: Context, account_id: int | None) -> list[DomainName]:
    linked = select(Domain.domain_id, Domain.name).join(DomainLink).where(DomainLink.account_id == account_id)
    rows = ctx.db.execute(linked.where(reachable_domains(ctx.caller)).order_by(Domain.name))
    return [DomainName.model_validate(row) for row in rows]


@account_domains.answer
def list_domains_of_account(ctx: Context, account_id: int) -> list[AccountDomain]:
    reached = select(Domain.domain_id, Domain.name).where(reached_by_account(account_id))
    return [AccountDomain.model_validate(row) for row in ctx.db.execute(reached.order_by(Domain.name))]


@domain_counts.answer
def count_domains(ctx: Context, among: Among) -> dict[int, int]:
    counts = select(DomainLink.account_id, func.count()).join(Domain).where(reachable_domains(ctx.caller))
    return dict(ctx.db.execute(counts.where(among(DomainLink.account_id)).group_by(DomainLink.account_id)).all())
