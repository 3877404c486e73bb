"""The daily look at each registrar, and the warnings before a domain expires."""

from datetime import timedelta

import structlog
from sqlalchemy import select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import Problem
from siteops_core.base.installation import Installation
from siteops_core.base.mail import Mail, send_mail
from siteops_core.base.recurring import recurring
from siteops_core.domains.models import Domain, DomainLink
from siteops_core.domains.registrations import attach
from siteops_core.organization.accounts.models import Level, Membership
from siteops_core.organization.users.models import User
from siteops_core.organization.users.operator import alert_operator
from siteops_core.providers.drivers import driver_of
from siteops_core.providers.models import Provider
from siteops_core.providers.registry import Registry
from siteops_core.sdk import ProviderError, Registrar

log = structlog.get_logger()
WARNING_DAYS = (1, 7, 30)
MISSING = "missing"


@recurring("registrar-sync", every=timedelta(days=1))
def sync_registrars(installation: Installation) -> None:
    """Read each attached domain's status and expiry, and warn 30, 7 and 1 days before it expires."""
    slugs = [each.slug for each in installation.part(Registry).of_kind(Registrar) if each.can("domains")]
    with installation.reading() as ctx:
        rows = ctx.db.scalars(select(Provider).where(Provider.provider.in_(slugs)).order_by(Provider.provider_id)).all()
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


def _sync(ctx: Context, row: Provider) -> None:
    listed = {each.name: each for each in driver_of(ctx, row, Registrar).domains()}
    wanted = Domain.provider_id == row.provider_id
    if row.is_shared or ctx.db.scalar(select(User.is_admin).where(User.user_id == row.user_id)):
        wanted |= Domain.provider_id.is_(None) & Domain.added_by_admin
    ctx.take_write_lock()
    for domain in ctx.db.scalars(select(Domain).where(wanted).with_for_update(key_share=True)).all():
        if found := listed.get(domain.name):
            attach(ctx, domain, row.provider_id)
            if found.expires_at != domain.expires_at:
                domain.warned_at_days = None
            domain.status, domain.expires_at, domain.auto_renew = found.status, found.expires_at, found.auto_renew
        elif domain.provider_id:
            domain.status, domain.expires_at = MISSING, None


def _warn(ctx: Context) -> None:
    soon = Domain.expires_at <= now() + timedelta(days=max(WARNING_DAYS))
    lines = []
    for domain in ctx.db.scalars(
        select(Domain).where(soon, Domain.provider_id.is_not(None)).order_by(Domain.name)
    ).all():
        expires_at = domain.expires_at or now()
        stage = next(days for days in WARNING_DAYS if expires_at <= now() + timedelta(days=days))
        if stage == domain.warned_at_days:
            continue
        domain.warned_at_days = stage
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
