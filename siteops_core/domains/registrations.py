"""A domain at its registrar."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import timedelta

from sqlalchemy import select, update

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Conflict, Problem
from siteops_core.base.events import subscriber
from siteops_core.domains.failures import failing_as, in_words
from siteops_core.domains.models import Domain
from siteops_core.domains.schemas import Errors, ShownRegistration
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.providers.access import reach_provider
from siteops_core.providers.drivers import driver_of
from siteops_core.providers.models import Provider
from siteops_core.providers.registry import Registry
from siteops_core.providers.rows import DeletingProvider
from siteops_core.sdk import Contact, ProviderError, RegisteredDomain, Registrar

KEPT_FOR = timedelta(minutes=10)
ROLES = ("owner", "admin", "tech", "billing")
MISSING = "missing"


def registrar_of(ctx: Context, domain: Domain) -> Registrar:
    if row := domain.provider_id and ctx.db.get(Provider, domain.provider_id):
        return driver_of(ctx, row, Registrar)
    message = f"{domain.name} is not attached to a registrar connection."
    raise BadRequest(message, code="no_domain", errors=[message])


def attach(ctx: Context, domain: Domain, provider_id: int | None) -> None:
    if provider_id == domain.provider_id:
        return
    if provider_id:
        ctx.installation.part(Registry).driver_class(reach_provider(ctx, provider_id).provider, Registrar)
    said = f"{'Attached' if provider_id else 'Detached'} the registrar of {domain.name}"
    record(ctx, domain.subject(), Action.UPDATED, said, old=domain.provider_id, new=provider_id)
    domain.provider_id, domain.status = provider_id, ""
    domain.expires_at = domain.auto_renew = None
    domain.registration, domain.registration_at = None, now()


@subscriber
def keep_registrar_in_use(ctx: Context, event: DeletingProvider) -> None:
    row = event.provider
    attached = ctx.db.scalars(select(Domain).filter_by(provider_id=row.provider_id).order_by(Domain.name)).all()
    if attached and not event.detach_domains:
        names = ", ".join(each.name for each in attached[:5]) + (
            f" and {len(attached) - 5} more" if attached[5:] else ""
        )
        effect = "Without it, they cannot be managed here, and nobody is warned before they expire."
        raise Conflict(f"{row.name} is the registrar of {names}. {effect}", code="domains_attached")
    for domain in attached:
        attach(ctx, domain, None)


def note_standing(domain: Domain, found: RegisteredDomain | None) -> None:
    if found is None:
        domain.status, domain.expires_at, domain.auto_renew = MISSING, None, None
        return
    domain.status, domain.expires_at, domain.auto_renew = found.status, found.expires_at, found.auto_renew


def read_standing(ctx: Context, domain: Domain) -> bool:
    """Ask for the status, expiry and renewal now. Returns whether the registrar answered."""
    try:
        listed = registrar_of(ctx, domain).domains()
    except (Problem, ProviderError):
        return False
    note_standing(domain, next((each for each in listed if each.name == domain.name), None))
    return True


def set_renewal(ctx: Context, domain: Domain, is_on: bool) -> None:
    said = f"Turned {'on' if is_on else 'off'} the automatic renewal of {domain.name}"
    with changing(ctx, domain, Action.ENABLED if is_on else Action.DISABLED, said) as registrar:
        (registrar.start_renewing if is_on else registrar.stop_renewing)(domain.name)
    domain.auto_renew = is_on


def registration_of(ctx: Context, domain: Domain) -> ShownRegistration | Errors:
    seen_at = domain.registration_at
    if domain.provider_id and seen_at and now() - seen_at < KEPT_FOR and domain.registration:
        return ShownRegistration.model_validate(domain.registration)
    try:
        found = registrar_of(ctx, domain).registration(domain.name)
    except (Problem, ProviderError) as error:
        return Errors(errors=[in_words(error)])
    shown = ShownRegistration(
        domain=domain.name,
        nameservers=[{"value": host} for host in found.nameservers],
        contacts={role: asdict(found.contacts.get(role, Contact())) for role in ROLES},
        locked="on" if found.locked else "off",
        whois_privacy="on" if found.private else "off",
        status=found.status,
    )
    # If a write came while we were reading, what we read may be out of date already.
    unchanged = update(Domain).filter_by(domain_id=domain.domain_id, registration_at=seen_at)
    ctx.db.execute(unchanged.values(registration=shown.model_dump(), registration_at=now(), status=found.status))
    return shown


@contextmanager
def changing(ctx: Context, domain: Domain, action: Action, said: str, **context: object) -> Iterator[Registrar]:
    """Logs only a success. What was kept is dropped after a failure too, which may have changed something."""
    registrar = registrar_of(ctx, domain)
    try:
        with failing_as("registrar_error"):
            yield registrar
    finally:
        dropped = update(Domain).filter_by(domain_id=domain.domain_id).values(registration=None, registration_at=now())
        ctx.db.execute(dropped)
        ctx.call_out()
    record(ctx, domain.subject(), action, said, **context)
