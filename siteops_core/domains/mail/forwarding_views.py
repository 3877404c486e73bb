from functools import partial

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest
from siteops_core.base.web.endpoints import Trait, endpoint
from siteops_core.domains.access import REFUSAL
from siteops_core.domains.failures import failing_as
from siteops_core.domains.mail import forwarding
from siteops_core.domains.mail.aliases import Aliases
from siteops_core.domains.mail.claims import claim_of, mail_lock
from siteops_core.domains.mail.forwarding_schemas import (
    Activated,
    Activation,
    AliasChange,
    Deactivation,
    DomainDetails,
    ForwardingRemoved,
    ForwardingStatus,
    NewAlias,
    ShownAlias,
    StatusQuery,
)
from siteops_core.domains.mail.models import Purpose
from siteops_core.domains.mail.schemas import EventPage, EventQuery
from siteops_core.domains.models import Domain
from siteops_core.domains.schemas import Message
from siteops_core.domains.showing import details_of

ALIASES = "/domain/{domain_id}/email-forwards"
FORWARDING = "/domain/{domain_id}/email-forwarding"
FAILURE = "mailgun_error"
ANY_ID = {"alias_id": "[^/]+"}
route = partial(endpoint, needs=Right.DOMAINS, calls_out=True, refusal=REFUSAL)


@route("POST", "/domain/{domain_id}/activate-forward-email")
def activate_forwarding(ctx: Context, domain: Domain, body: Activation) -> Activated:
    """Register the domain with the forwarder, and point its MX there. After a failure, send it again."""
    with failing_as("api_error"), mail_lock(ctx, domain):
        return forwarding.activate(ctx, domain, overwrite_mx=body.overwrite_mx)


@route("GET", ALIASES, traits=Trait.LOOKS)
def list_aliases(ctx: Context, domain: Domain) -> list[ShownAlias]:
    """The domain's aliases by name, with the catch-all last."""
    with failing_as(FAILURE):
        return Aliases(ctx, domain).all() if claim_of(ctx, domain, Purpose.FORWARDING) else []


@route("POST", ALIASES)
def create_alias(ctx: Context, domain: Domain, body: NewAlias) -> ShownAlias:
    """Add an alias that forwards one address, or the catch-all `*`."""
    with failing_as(FAILURE), mail_lock(ctx, domain):
        return Aliases(ctx, domain).add(body)


@route("PUT", ALIASES + "/{alias_id}", patterns=ANY_ID)
def change_alias(ctx: Context, domain: Domain, alias_id: str, body: AliasChange) -> ShownAlias:
    """Change an alias's name, its recipients or both."""
    if body.name is None and body.recipients is None:
        raise BadRequest("Send a name, recipients or both.", code="no_changes")
    with failing_as(FAILURE), mail_lock(ctx, domain):
        return Aliases(ctx, domain).change(alias_id, body)


@route("DELETE", ALIASES + "/{alias_id}", patterns=ANY_ID)
def delete_alias(ctx: Context, domain: Domain, alias_id: str) -> Message:
    """Delete an alias."""
    with failing_as(FAILURE), mail_lock(ctx, domain):
        Aliases(ctx, domain).remove(alias_id)
    return Message(message="The alias is deleted.")


@route("GET", FORWARDING + "/status")
def show_forwarding(ctx: Context, domain: Domain, query: StatusQuery) -> ForwardingStatus:
    """Whether forwarding is on, and which of its records the forwarder has seen."""
    with failing_as(FAILURE):
        return forwarding.status(ctx, domain, verify=query.verify)


@route("GET", FORWARDING + "/logs", traits=Trait.LOOKS)
def list_forwarded_mail(ctx: Context, domain: Domain, query: EventQuery) -> EventPage:
    """What became of the domain's mail, newest first."""
    _, driver = forwarding.forwarding_of(ctx, domain)
    with failing_as(FAILURE):
        return EventPage.of(driver.events(domain.name, query.search("stored", "accepted", "delivered", "failed")))


@endpoint("DELETE", FORWARDING, needs=Right.ADMIN, calls_out=True)
def remove_forwarding(ctx: Context, domain: Domain, body: Deactivation) -> ForwardingRemoved:
    """Put the earlier MX back, delete the aliases, and take the domain away from the forwarder."""
    with failing_as(FAILURE), mail_lock(ctx, domain):
        outcome = forwarding.turn_off(ctx, domain, restore_mx=body.restore_mx)
    return ForwardingRemoved(
        message=f"{domain.name} forwards no more mail. {outcome}",
        domain=DomainDetails(domain_id=domain.domain_id, name=domain.name, details=details_of(ctx, domain)),
    )
