from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.schemas import Done
from siteops_core.base.web.endpoints import Trait, endpoint
from siteops_core.domains import lifecycle, showing
from siteops_core.domains.access import REFUSAL
from siteops_core.domains.models import Domain
from siteops_core.domains.schemas import (
    Assignment,
    Deletion,
    DomainAdded,
    DomainDeleted,
    DomainListing,
    Message,
    NewDomain,
    SiteLink,
    WholeDomain,
)


@endpoint("GET", "/domains", needs=Right.LOGIN)
def list_domains(ctx: Context) -> list[DomainListing]:
    """The caller's domains, by name."""
    return showing.listing(ctx)


@endpoint("POST", "/domains", needs=Right.LOGIN, calls_out=True)
def create_domain(ctx: Context, body: NewDomain) -> DomainAdded:
    """Add a domain, usually with an empty DNS zone."""
    return DomainAdded.model_validate(lifecycle.add_domain(ctx, body))


def editable_domain(domain: Domain) -> dict[str, object]:
    return {"account_ids": sorted(domain.account_ids), "provider_id": domain.provider_id}


@endpoint(
    "GET",
    "/domain/{domain_id}",
    needs=Right.DOMAINS,
    calls_out=True,
    refusal=REFUSAL,
    versioned=editable_domain,
    traits=Trait.LOOKS,
)
def show_domain(ctx: Context, domain: Domain) -> WholeDomain:
    """A domain's registration, accounts, sites and mail."""
    return showing.whole_domain(ctx, domain)


@endpoint("DELETE", "/domains/{domain_id}", needs=Right.DOMAINS, calls_out=True, refusal="domain_delete_failed")
def delete_domain(ctx: Context, domain: Domain, body: Deletion) -> DomainDeleted:
    """Delete a domain with its zone, forwarding and sending. The registration stays, and so does its renewal."""
    return lifecycle.delete_domain(ctx, domain, stop_renewing=body.stop_renewing)


@endpoint("POST", "/domain/{domain_id}/confirm", needs=Right.DOMAINS, calls_out=True, refusal=REFUSAL)
def confirm_domain(ctx: Context, domain: Domain) -> Message:
    """Confirm that the domain is its account's: by its proof in the public DNS, or on an administrator's word."""
    lifecycle.confirm_domain(ctx, domain)
    return Message(message=f"{domain.name} is confirmed.")


@endpoint("PUT", "/domains/{domain_id}/account", needs=Right.ADMIN, calls_out=True, versioned=editable_domain)
def assign_domain(ctx: Context, domain: Domain, body: Assignment) -> Done:
    """Set a domain's accounts and its registrar connection."""
    lifecycle.assign(ctx, domain, body)
    return Done()


@endpoint("POST", "/domain/{domain_id}/update-site-link", needs=Right.DOMAINS, refusal="permission_denied_domain")
def link_domain_to_site(ctx: Context, domain: Domain, body: SiteLink) -> Message:
    """Move a domain to the account of a site's customer."""
    lifecycle.link_to_site(ctx, domain, body.site_id)
    return Message(message=f"{domain.name} now belongs to the site's customer.")
