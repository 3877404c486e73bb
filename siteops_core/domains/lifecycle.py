"""Adding, linking and deleting domains."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Conflict, Forbidden, Invalid, Problem
from siteops_core.domains.access import reachable_domains
from siteops_core.domains.failures import failing_as
from siteops_core.domains.locks import domain_lock
from siteops_core.domains.models import Domain, DomainLink
from siteops_core.domains.names import parents
from siteops_core.domains.registrations import attach, registrar_of
from siteops_core.domains.schemas import Assignment, DomainDeleted, NewDomain
from siteops_core.domains.zones import open_zone, remove_zone
from siteops_core.organization.accounts.access import holds, reach_account
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sdk import ProviderError
from siteops_core.sites.access import reach_site


@dataclass(frozen=True)
class DeletingDomain:
    """Published first. Features add, by name, the steps that remove what they have at vendors."""

    domain: Domain
    steps: dict[str, Callable[[], object]] = field(default_factory=dict)


def add_domain(ctx: Context, sent: NewDomain) -> Domain:
    account_ids = _first_accounts(ctx, sent)
    foreign_parent = select(Domain.name).where(Domain.name.in_(parents(sent.name)), ~reachable_domains(ctx.caller))
    if ctx.db.scalar(foreign_parent):
        raise Forbidden(f"{sent.name} lies under a domain to which you have no access.")
    with domain_lock(ctx, sent.name):
        if ctx.db.scalar(select(Domain.domain_id).where(Domain.name == sent.name)):
            taken = f"{sent.name} has already been added."
            raise Conflict(taken, code="domain_exists", errors=[taken])
        with failing_as("dns_error"):
            slug, zone_id = open_zone(ctx, sent.name) if sent.create_dns_zone else ("", "")
        domain = Domain(name=sent.name, added_by_admin=ctx.caller.is_admin, dns_provider=slug, remote_id=zone_id)
        domain.links = [DomainLink(account_id=each) for each in account_ids]
        ctx.db.add(domain)
        ctx.db.flush()
        record(ctx, domain.subject(), Action.CREATED, f"Added {domain.name}")
    return domain


def assign(ctx: Context, domain: Domain, sent: Assignment) -> None:
    ctx.locked(domain)
    if sent.account_ids is not None:
        _link(ctx, domain, [reach_account(ctx, each, Right.DOMAINS).account_id for each in sent.account_ids])
    if "provider_id" in sent.model_fields_set:
        attach(ctx, domain, sent.provider_id)


def link_to_site(ctx: Context, domain: Domain, site_id: int | None) -> None:
    if site_id is None:
        raise Invalid("site_id", "is required", code="missing_param")
    ctx.locked(domain)
    not_own = ~holds(ctx.caller, Right.MANAGE_USERS, DomainLink.account_id)
    if ctx.db.scalar(select(DomainLink.link_id).where(DomainLink.domain_id == domain.domain_id, not_own)):
        raise Forbidden("Only the owner of the domain's account may move it.", code="permission_denied_domain")
    _link(ctx, domain, [_customer_of(ctx, site_id, "permission_denied_site")])


def delete_domain(ctx: Context, domain: Domain) -> DomainDeleted:
    removed, warnings = [], []
    with domain_lock(ctx, domain.name):
        ctx.db.refresh(domain)
        ctx.publish(event := DeletingDomain(domain))
        if domain.remote_id:
            event.steps["dns_zone"] = lambda: remove_zone(ctx, domain)
        for name, step in event.steps.items():
            try:
                step()
                removed.append(name)
            except (Problem, ProviderError) as error:
                warnings.append(f"{name} was not removed: {error}")
        try:
            if domain.provider_id and (registrar := registrar_of(ctx, domain)).can("stop_renewing"):
                registrar.stop_renewing(domain.name)
        except (Problem, ProviderError) as error:
            warnings.append(f"Automatic renewal is still on: {error}")
        record(ctx, domain.subject(), Action.DELETED, f"Deleted {domain.name}", removed=removed, warnings=warnings)
        ctx.db.delete(domain)
    message = f"Deleted {domain.name}. Its registration stays."
    return DomainDeleted(domain_id=domain.domain_id, message=message, removed=removed, warnings=warnings)


def _first_accounts(ctx: Context, sent: NewDomain) -> list[int]:
    if sent.account_id and ctx.caller.is_admin:
        return [reach_account(ctx, sent.account_id, Right.DOMAINS).account_id]
    if sent.site_id:
        return [_customer_of(ctx, sent.site_id, "permission_denied")]
    if not ctx.caller.is_admin:
        raise Invalid("site_id", "is required, since the site's customer will own the domain")
    return []


def _customer_of(ctx: Context, site_id: int, refusal: str) -> int:
    if customer_id := reach_site(ctx, site_id, Right.DOMAINS, refusal).customer_id:
        return customer_id
    raise BadRequest("The site has no customer account to own the domain.", code="no_customer_account")


def _link(ctx: Context, domain: Domain, account_ids: Sequence[int]) -> None:
    links = {link.account_id: link for link in domain.links}
    if links.keys() == set(account_ids):
        return
    if links.keys() - set(account_ids):
        record(ctx, domain.subject(), Action.UNSHARED, f"Took {domain.name} out of an account")
    domain.links = [links.get(each) or DomainLink(account_id=each) for each in dict.fromkeys(account_ids)]
    record(ctx, domain.subject(), Action.UPDATED, f"Linked {domain.name}", old=list(links), new=list(account_ids))
