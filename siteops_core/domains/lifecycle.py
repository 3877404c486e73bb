"""Adding, linking and deleting domains."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from sqlalchemy import select

from siteops_core.base.caller import SYSTEM, Right
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Forbidden, Invalid, Problem
from siteops_core.domains.failures import failing_as, in_words
from siteops_core.domains.locks import domain_lock
from siteops_core.domains.models import Domain, DomainLink
from siteops_core.domains.names import registrable
from siteops_core.domains.ownership import clear_name, confirm, domain_above, refuse_served_here, require_own_name
from siteops_core.domains.proofs import require_proof
from siteops_core.domains.registrar_sync import read_registrars_soon
from siteops_core.domains.registrations import attach, read_standing, set_renewal
from siteops_core.domains.schemas import Assignment, DomainDeleted, NewDomain
from siteops_core.domains.zones import open_zone, remove_zone
from siteops_core.organization.accounts.access import holds, reach_account
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sdk import ProviderError
from siteops_core.sites.access import reach_site

_PARTS = {"dns_zone": "DNS zone", "email_forwarding": "forwarding", "mailgun": "sending"}
_RENEWAL = {
    True: "Its registration stays, and goes on being renewed and billed.",
    False: "Its registration stays until it expires. It is not renewed automatically.",
    None: "Its registration stays as it is. The registrar did not say whether it is renewed automatically.",
}


@dataclass(frozen=True)
class DeletingDomain:
    """Published first. Features add, by name, the steps that remove what they have at vendors."""

    domain: Domain
    steps: dict[str, Callable[[], object]] = field(default_factory=dict)


def add_domain(ctx: Context, sent: NewDomain) -> Domain:
    account_ids = _first_accounts(ctx, sent)
    with domain_lock(ctx, f"the names of {registrable(sent.name) or sent.name}"):
        claims, above = clear_name(ctx, sent, account_ids), domain_above(ctx, sent.name)
        is_confirmed = ctx.caller.is_admin or bool(claims) or bool(above and above.is_confirmed)
        for claim in claims:
            _evict(ctx, claim)
        with failing_as("dns_error"), domain_lock(ctx, sent.name):
            slug, zone_id = open_zone(ctx, sent.name) if sent.create_dns_zone else ("", "")
        domain = Domain(name=sent.name, added_by_admin=ctx.caller.is_admin, dns_provider=slug, remote_id=zone_id)
        domain.links, domain.is_confirmed = [DomainLink(account_id=each) for each in account_ids], is_confirmed
        ctx.db.add(domain)
        ctx.db.flush()
        record(ctx, domain.subject(), Action.CREATED, f"Added {domain.name}")
        if ctx.caller.is_admin:
            read_registrars_soon(ctx)
    return domain


def confirm_domain(ctx: Context, domain: Domain) -> None:
    if not ctx.caller.is_admin and not domain.is_confirmed:
        # A zone under someone else's domain would answer with its own proof.
        require_own_name(ctx, domain.name, domain_above(ctx, domain.name))
        account_ids = sorted(domain.account_ids)
        with failing_as("dns_error"):
            refuse_served_here(ctx, domain.name)
        require_proof(ctx, domain.name, account_ids)
    confirm(ctx, domain)


def assign(ctx: Context, domain: Domain, sent: Assignment) -> None:
    ctx.locked(domain)
    before = domain.account_ids, domain.provider_id
    if sent.account_ids is not None:
        _link(ctx, domain, [reach_account(ctx, each, Right.DOMAINS).account_id for each in sent.account_ids])
    if "provider_id" in sent.model_fields_set:
        attach(ctx, domain, sent.provider_id)
    if (domain.account_ids, domain.provider_id) != before:
        domain.is_confirmed = True
    if domain.provider_id not in (None, before[1]):
        read_standing(ctx, domain)


def link_to_site(ctx: Context, domain: Domain, site_id: int | None) -> None:
    if site_id is None:
        raise Invalid("site_id", "is required", code="missing_param")
    ctx.locked(domain)
    not_own = ~holds(ctx.caller, Right.MANAGE_USERS, DomainLink.account_id)
    if ctx.db.scalar(select(DomainLink.link_id).where(DomainLink.domain_id == domain.domain_id, not_own)):
        raise Forbidden("Only the owner of the domain's account may move it.", code="permission_denied_domain")
    _link(ctx, domain, [_customer_of(ctx, site_id, "permission_denied_site")])


def delete_domain(ctx: Context, domain: Domain, *, stop_renewing: bool) -> DomainDeleted:
    auto_renew = None
    if stop_renewing:
        set_renewal(ctx, domain, False)
        auto_renew = False
    elif domain.provider_id and read_standing(ctx, domain):
        auto_renew = domain.auto_renew
    renewal = _RENEWAL[auto_renew] if domain.provider_id else "Its registration stays as it is."
    with domain_lock(ctx, domain.name):
        removed, warnings = _remove_at_vendors(ctx, domain)
        record(ctx, domain.subject(), Action.DELETED, f"Deleted {domain.name}", removed=removed, warnings=warnings)
        ctx.db.delete(domain)
    message = f"Deleted {domain.name}. {renewal}"
    return DomainDeleted(
        domain_id=domain.domain_id, message=message, removed=removed, warnings=warnings, auto_renew=auto_renew
    )


def _remove_at_vendors(ctx: Context, domain: Domain) -> tuple[list[str], list[str]]:
    """The names of the steps that were done, and a warning for each of the others."""
    removed, warnings = [], []
    ctx.db.refresh(domain)
    ctx.publish(event := DeletingDomain(domain))
    if domain.remote_id:
        event.steps["dns_zone"] = lambda: remove_zone(ctx, domain)
    for name, step in event.steps.items():
        try:
            step()
            removed.append(name)
        except (Problem, ProviderError) as error:
            warnings.append(f"Its {_PARTS[name]} was not removed: {in_words(error)}")
    return removed, warnings


def _evict(ctx: Context, claim: Domain) -> None:
    """Nothing of the claim may stay, or its records and forwards would go on serving the other account."""
    caller, address = ctx.caller, ctx.address
    ctx.caller, ctx.address = SYSTEM, None  # Neither account is to see the other's people, sites or jobs.
    try:
        with domain_lock(ctx, claim.name):
            if warnings := _remove_at_vendors(ctx, claim)[1]:
                message = "The other account's records or mail could not be removed. Try again later."
                raise Problem(message, code="takeover_failed", status=502, errors=warnings if caller.is_admin else [])
            record(ctx, claim.subject(), Action.DELETED, f"Deleted {claim.name}, since its owner has taken it over")
            ctx.db.delete(claim)
    finally:
        ctx.caller, ctx.address = caller, address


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
