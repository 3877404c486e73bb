"""The daily look at each registrar, and the warnings before a domain expires."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

import structlog
from sqlalchemy import delete, select

from siteops_core.base.caller import Right
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.deferring import deferred
from siteops_core.base.errors import Problem
from siteops_core.base.events import subscriber
from siteops_core.base.installation import Installation
from siteops_core.base.leases import Lease
from siteops_core.base.mail import Mail, send_mail
from siteops_core.base.recurring import recurring
from siteops_core.domains.failures import in_words
from siteops_core.domains.models import Domain, DomainLink, RegistrarReading
from siteops_core.domains.registrations import attach, note_standing
from siteops_core.organization.accounts.models import Level, Membership
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.organization.alerts.kinds import Finding, condition
from siteops_core.organization.alerts.models import Urgency
from siteops_core.organization.alerts.raising import take_news
from siteops_core.organization.users.models import User
from siteops_core.organization.users.operator import alert_operator
from siteops_core.providers.drivers import driver_of
from siteops_core.providers.models import Provider
from siteops_core.providers.registry import Registry
from siteops_core.providers.rows import SavedProvider
from siteops_core.sdk import ProviderError, Registrar

log = structlog.get_logger()
WARNING_DAYS = (1, 7, 30)


@recurring("registrar-sync", every=timedelta(days=1))
def sync_registrars(installation: Installation) -> None:
    """Read each attached domain's status and expiry, and warn 30, 7 and 1 days before it expires."""
    with installation.reading() as ctx:
        rows = _connections(ctx)
    failures = []
    for row in rows:
        try:
            with installation.calling_out() as ctx:
                _sync(ctx, row)
        except (Problem, ProviderError) as error:
            log.warning("a registrar could not be read", provider_id=row.provider_id, reason=str(error))
            failures.append(f"{row.name}: {error}")
    with installation.writing() as ctx:
        if failures:
            why = "The status and expiry dates of their domains may be out of date."
            alert_operator(ctx, Mail("Registrars could not be read", [why], bullets=failures))
        _warn(ctx)


@subscriber
def read_new_connection(ctx: Context, event: SavedProvider) -> None:
    if event.provider in _connections(ctx):
        ctx.db.add(RegistrarReading(provider_id=event.provider.provider_id, due_at=now()))


def read_registrars_soon(ctx: Context) -> None:
    """After a pause, so that adding many domains costs one reading."""
    waiting = set(ctx.db.scalars(select(RegistrarReading.provider_id)))
    for provider_id in {row.provider_id for row in _connections(ctx)} - waiting:
        ctx.db.add(RegistrarReading(provider_id=provider_id, due_at=now() + timedelta(seconds=30)))


@deferred("registrar-reading", RegistrarReading.due_at, by=RegistrarReading.provider_id)
def read_registrar(lease: Lease, provider_id: int) -> None:
    with lease.installation.calling_out() as ctx:
        ctx.db.execute(delete(RegistrarReading).filter_by(provider_id=provider_id))
        if row := ctx.db.get(Provider, provider_id):
            try:
                _sync(ctx, row)
            except (Problem, ProviderError) as error:
                record(ctx, row.subject, Action.FAILED, f"The domains of {row.name} were not read. {in_words(error)}")


def _connections(ctx: Context) -> Sequence[Provider]:
    slugs = [each.slug for each in ctx.installation.part(Registry).of_kind(Registrar) if each.can("domains")]
    return ctx.db.scalars(select(Provider).where(Provider.provider.in_(slugs)).order_by(Provider.provider_id)).all()


def _sync(ctx: Context, row: Provider) -> None:
    listed = {each.name: each for each in driver_of(ctx, row, Registrar).domains()}
    wanted = Domain.provider_id == row.provider_id
    if row.is_shared or ctx.db.scalar(select(User.is_admin).where(User.user_id == row.user_id)):
        wanted |= Domain.provider_id.is_(None) & Domain.added_by_admin
    ctx.take_write_lock()
    for domain in ctx.db.scalars(select(Domain).where(wanted).with_for_update(key_share=True)).all():
        if found := listed.get(domain.name):
            attach(ctx, domain, row.provider_id)
        if domain.provider_id:
            note_standing(domain, found)


@condition("domain", "Domain expiring", Urgency.MEDIUM, needs=Right.DOMAINS, of_environments=False)
def expiring_domains(ctx: Context, _: int | None) -> Iterator[Finding]:
    for each in ctx.db.scalars(select(Domain).where(Domain.expires_at <= now() + timedelta(days=max(WARNING_DAYS)))):
        yield Finding(
            key=str(each.domain_id),
            name=each.name,
            summary="It is set to renew by itself" if each.auto_renew else "It is not set to renew",
            at=each.expires_at,
            links={"domain_id": each.domain_id},
            marks=[f"{each.expires_at:%Y-%m-%d} {_stage(each)}"] if each.provider_id else [],
        )


def _stage(domain: Domain) -> int:
    return next(days for days in WARNING_DAYS if (domain.expires_at or now()) <= now() + timedelta(days=days))


def _warn(ctx: Context) -> None:
    lines = []
    for alert, _ in take_news(ctx, expiring_domains):
        domain = ctx.db.get_one(Domain, alert.links["domain_id"])
        expires_at, stage = domain.expires_at or now(), _stage(domain)
        fact = f"{domain.name} {'expires' if expires_at > now() else 'expired'} on {expires_at:%Y-%m-%d}"
        renewal = {True: "Automatic renewal is on.", False: "Automatic renewal is off.", None: ""}[domain.auto_renew]
        lines.append(f"{fact}. {renewal}".strip())
        if not domain.auto_renew or stage < max(WARNING_DAYS):
            advice = "Unless it is renewed, its sites and mail stop working."
            for address in _owners(ctx, domain):
                send_mail(ctx, [address], Mail(fact, [lines[-1], advice]))
    if lines:
        alert_operator(ctx, Mail("Domains are about to expire", bullets=lines))


def _owners(ctx: Context, domain: Domain) -> list[str]:
    accounts = select(DomainLink.account_id).where(DomainLink.domain_id == domain.domain_id)
    owners = select(Membership.user_id).where(Membership.account_id.in_(accounts), Membership.level == Level.OWNER)
    return list(ctx.db.scalars(select(User.email).where(User.user_id.in_(owners))))
