"""The controls at the registrar. Clients expect the switches to be GET routes."""

from functools import partial

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import NotFound
from siteops_core.base.schemas import Content, Done
from siteops_core.base.web.endpoints import endpoint
from siteops_core.domains.access import REFUSAL
from siteops_core.domains.failures import failing_as
from siteops_core.domains.models import Domain
from siteops_core.domains.registrations import changing, registrar_of, set_renewal
from siteops_core.domains.schemas import Contacts, Nameservers, RegistrarAnswer, Renewal
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sdk import Contact

control = partial(endpoint, needs=Right.DOMAINS, calls_out=True, refusal=REFUSAL)


@control("GET", "/domain/{domain_id}/lock_on")
def lock_domain(ctx: Context, domain: Domain) -> Done:
    """Forbid transfers."""
    with changing(ctx, domain, Action.LOCKED, f"Locked {domain.name}") as registrar:
        registrar.set_lock(domain.name, True)
    return Done()


@control("GET", "/domain/{domain_id}/lock_off")
def unlock_domain(ctx: Context, domain: Domain) -> Done:
    """Allow transfers."""
    with changing(ctx, domain, Action.UNLOCKED, f"Unlocked {domain.name}") as registrar:
        registrar.set_lock(domain.name, False)
    return Done()


@control("GET", "/domain/{domain_id}/privacy_on")
def hide_domain_contacts(ctx: Context, domain: Domain) -> Done:
    """Turn WHOIS privacy on."""
    with changing(ctx, domain, Action.ENABLED, f"Turned on the privacy of {domain.name}") as registrar:
        registrar.set_privacy(domain.name, True)
    return Done()


@control("GET", "/domain/{domain_id}/privacy_off")
def show_domain_contacts(ctx: Context, domain: Domain) -> Done:
    """Turn WHOIS privacy off."""
    with changing(ctx, domain, Action.DISABLED, f"Turned off the privacy of {domain.name}") as registrar:
        registrar.set_privacy(domain.name, False)
    return Done()


@control("GET", "/domain/{domain_id}/{switch}", patterns={"switch": r"(?:lock|privacy)_\w*"})
def refuse_unknown_switch(domain: Domain, switch: str) -> Done:
    """Refuse a lock or privacy state other than on and off."""
    raise NotFound(f"Use {switch.partition('_')[0]}_on or _off.", code="request_invalid")


@control("GET", "/domain/{domain_id}/auth_code")
def get_auth_code(ctx: Context, domain: Domain) -> Content:
    """The code for a transfer to another registrar."""
    with failing_as("registrar_error"):
        code = registrar_of(ctx, domain).auth_code(domain.name)
    record(ctx, domain.subject(), Action.EXECUTED, f"Retrieved the auth code of {domain.name}")
    return Content(content=code)


@control("POST", "/domain/{domain_id}/contacts")
def set_domain_contacts(ctx: Context, domain: Domain, body: Contacts) -> RegistrarAnswer:
    """Replace the contacts of some roles."""
    contacts = {str(role): Contact(**each.model_dump()) for role, each in body.contacts.items()}
    said = f"Changed the contacts of {domain.name}"
    with changing(ctx, domain, Action.UPDATED, said, roles=list(contacts)) as registrar:
        registrar.set_contacts(domain.name, contacts)
    return RegistrarAnswer(response="Contacts have been updated.")


@control("POST", "/domain/{domain_id}/nameservers")
def set_domain_nameservers(ctx: Context, domain: Domain, body: Nameservers) -> RegistrarAnswer:
    """Point the domain at other nameservers."""
    said = f"Changed the nameservers of {domain.name}"
    with changing(ctx, domain, Action.UPDATED, said, nameservers=body.nameservers) as registrar:
        registrar.set_nameservers(domain.name, body.nameservers)
    return RegistrarAnswer(response="Nameservers have been updated.")


@control("POST", "/domain/{domain_id}/renewal")
def set_domain_renewal(ctx: Context, domain: Domain, body: Renewal) -> Done:
    """Turn automatic renewal on or off."""
    set_renewal(ctx, domain, body.auto_renew)
    return Done()
