"""Giving a domain a sending name, and taking it away."""

from datetime import timedelta

from sqlalchemy import select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Conflict, Forbidden, Invalid
from siteops_core.base.events import subscriber
from siteops_core.domains.access import reachable_domains
from siteops_core.domains.lifecycle import DeletingDomain
from siteops_core.domains.mail.claims import claim_name, claim_of, is_sole_use, release_name
from siteops_core.domains.mail.deploying import smtp_login, withdraw_from_sites
from siteops_core.domains.mail.models import Purpose
from siteops_core.domains.mail.records import finish_claim, other_exchangers, write_records
from siteops_core.domains.mail.senders import sender, sending_of
from siteops_core.domains.mail.withdrawing import withdraw_exchangers, withdraw_keys
from siteops_core.domains.models import Domain
from siteops_core.domains.names import is_within, parents
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sdk import ProviderError, RateLimited

FAILURE = "mailgun_setup_failed"


def set_up(ctx: Context, domain: Domain, name: str | None) -> list[str]:
    """Returns warnings. Running it again writes whatever records are missing."""
    begun = claim_of(ctx, domain, Purpose.SENDING)
    driver = sender(ctx, begun)
    name = _own_name(ctx, domain, name)
    if begun and begun.name != name:
        raise BadRequest(f"{domain.name} sends through {begun.name}. Remove that first.", code=FAILURE)
    claim, remote = claim_name(ctx, domain, Purpose.SENDING, driver, name)
    # Sending must never change where a domain's own mail arrives.
    try:
        with_mx = name != domain.name and not other_exchangers(ctx, name, driver, remote)
        warnings = write_records(ctx, remote, with_mx=with_mx)
    except Conflict as error:
        said = f"The mail provider has {name} now, but not all of its records are in the zone. {error}"
        raise BadRequest(said, code=FAILURE) from None
    except ProviderError as error:
        if isinstance(limit := error.__cause__ or error, RateLimited):
            claim.follow_up_at = now() + timedelta(seconds=limit.retry_after or 60)
            claim.resume_as = ctx.caller.user_id
        raise
    if name != domain.name and not with_mx:
        warnings.append(f"MX {name} was not added: the name has another MX value, which was kept")
    finish_claim(claim, driver, remote, warnings)
    record(ctx, domain.subject(), Action.UPDATED, f"Set up sending through {name}", warnings=warnings)
    return warnings


def turn_off(ctx: Context, domain: Domain) -> None:
    claim, driver = sending_of(ctx, domain)
    if claim.name != domain.name and is_sole_use(ctx, claim):
        withdraw_exchangers(ctx, claim.name, driver, restore=False)
    withdraw_keys(ctx, claim, driver)
    remove(ctx, domain)


def remove(ctx: Context, domain: Domain) -> None:
    claim, driver = sending_of(ctx, domain)
    name = claim.name
    if claim.smtp_password:
        driver.remove_smtp_login(name, smtp_login(claim))
    withdraw_from_sites(ctx, claim)
    release_name(ctx, claim, driver)
    record(ctx, domain.subject(), Action.UPDATED, f"Removed sending through {name}")


@subscriber
def remove_with_domain(ctx: Context, event: DeletingDomain) -> None:
    if claim_of(ctx, event.domain, Purpose.SENDING):
        event.steps["mailgun"] = lambda: remove(ctx, event.domain)


def _own_name(ctx: Context, domain: Domain, name: str | None) -> str:
    if not name:
        raise Invalid("domain", f"is required, such as mg.{domain.name}", code="mailgun_zone_missing")
    if not is_within(name, domain.name):
        raise Invalid("domain", f"must be {domain.name} or a name beneath it", code=FAILURE)
    nearer = [each for each in (name, *parents(name)) if is_within(each, domain.name)]
    if ctx.db.scalar(select(Domain.name).where(Domain.name.in_(nearer), ~reachable_domains(ctx.caller)).limit(1)):
        raise Forbidden(f"{name} belongs to a domain to which you have no access.")
    return name
