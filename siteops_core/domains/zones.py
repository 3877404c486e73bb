"""Creating and removing a domain's zone."""

from contextlib import suppress

from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict, Forbidden
from siteops_core.domains.access import reachable_domains
from siteops_core.domains.editing import ZoneMissing, zone_of
from siteops_core.domains.locks import domain_lock
from siteops_core.domains.models import Domain
from siteops_core.domains.names import is_within, parents
from siteops_core.domains.ownership import refuse_reserved
from siteops_core.domains.zone_files.writing import zone_text
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.providers.drivers import operator_driver
from siteops_core.sdk import Dns, OutcomeUnknown, ProviderError


def open_zone(ctx: Context, name: str) -> tuple[str, str]:
    """Create the zone, or for an administrator adopt it. Returns the driver's slug and the zone's id."""
    driver = operator_driver(ctx, Dns)
    if zone_id := driver.find_zone(name):
        if not ctx.caller.is_admin:
            raise Forbidden(f"The DNS provider already has a zone {name}. Only an administrator may adopt it.")
        return driver.slug, zone_id
    if not ctx.caller.is_admin:
        refuse_reserved(name, driver.own_nameservers())
    _refuse_shadowing(ctx, driver, name)
    try:
        zone_id = driver.create_zone(name)
    except OutcomeUnknown:
        if not (zone_id := driver.find_zone(name)):
            raise
    if not ctx.caller.is_admin and not driver.own_nameservers():
        _refuse_own_nameservers(driver, zone_id, name)
    return driver.slug, zone_id


def activate_zone(ctx: Context, domain: Domain) -> None:
    with domain_lock(ctx, domain.name):
        ctx.db.refresh(domain)
        # A zone that was deleted at the vendor is made anew.
        if domain.remote_id and zone_of(ctx, domain).driver.find_zone(domain.name) == domain.remote_id:
            return
        domain.dns_provider, domain.remote_id = open_zone(ctx, domain.name)
        record(ctx, domain.subject("dns_zone"), Action.CREATED, f"Activated the DNS zone of {domain.name}")


def remove_zone(ctx: Context, domain: Domain) -> None:
    """The activity row keeps the zone as a file, which an import brings back. The caller holds the domain's lock."""
    hosted = zone_of(ctx, domain, missing="zone_not_found")
    with suppress(ZoneMissing):
        zone, said = hosted.read(), f"Kept a copy of the zone {domain.name}"
        extras = {hosted.driver.slug: {f"{each.name} {each.type}": each.extras for each in zone.records if each.extras}}
        record(ctx, domain.subject("dns_zone"), Action.VIEWED, said, zone=zone_text(zone), extras=extras)
        hosted.driver.delete_zone(hosted.id)
    domain.dns_provider = domain.remote_id = ""
    record(ctx, domain.subject("dns_zone"), Action.DELETED, f"Deleted the DNS zone of {domain.name}")


def _refuse_own_nameservers(driver: Dns, zone_id: str, name: str) -> None:
    """Some vendors name them only once the zone is made."""
    try:
        refuse_reserved(name, [host.lower().rstrip(".") for host in driver.read_zone(zone_id).nameservers])
    except (Forbidden, ProviderError):
        driver.delete_zone(zone_id)
        raise


def _refuse_shadowing(ctx: Context, driver: Dns, name: str) -> None:
    """A server answers from its nearest zone, so a new one would take its names away from the zone above it."""
    for parent in parents(name):
        if not (parent_id := driver.find_zone(parent)):
            continue
        own = select(Domain.domain_id).where(Domain.name == parent, reachable_domains(ctx.caller))
        if not ctx.caller.is_admin and not ctx.db.scalar(own):
            raise Forbidden(f"{name} lies in a zone to which you have no access.")
        zone = driver.read_zone(parent_id)
        hidden = [each for each in zone.records if is_within(zone.full_name(each.name), name)]
        if any(each.type not in ("NS", "DS") for each in hidden):
            raise Conflict(
                f"A zone for {name} would hide the records that {parent} has there. Manage them in {parent}."
            )
        return
