"""One query for each kind of concern, over what the caller reaches."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import Row, Select, func, select

from siteops_core.advisories.feeds import feed_state
from siteops_core.attention.schemas import Attention, Concern, Kind
from siteops_core.backups.models import Backup, Repository
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.domains.access import reachable_domains
from siteops_core.domains.models import Domain
from siteops_core.domains.registrar_sync import WARNING_DAYS
from siteops_core.rollouts.models import Rollout, Status
from siteops_core.rollouts.reading import visible
from siteops_core.scheduling.schedules import Schedule
from siteops_core.sites.access import reachable
from siteops_core.sites.models import PRODUCTION, Environment, Site
from siteops_core.threats.models import Exposure
from siteops_core.uptime.history import fleet_status
from siteops_core.uptime.models import State
from siteops_core.uptime.schemas import FleetQuery, MonitorRecord

CERTIFICATE_NOTICE = timedelta(days=14)
DOMAIN_NOTICE = timedelta(days=max(WARNING_DAYS))
BACKUP_INTERVALS = 2
"""A backup may wait its turn or be retried, so one that is a little late is no concern."""


class BackupStates(NamedTuple):
    recent_count: int
    concerns: list[Concern]


def attention(ctx: Context) -> Attention:
    monitors = fleet_status(ctx, FleetQuery())
    live = [each for each in monitors if each.environment == PRODUCTION]
    backups = _backups(ctx)
    return Attention(
        sites=ctx.db.scalar(select(func.count()).select_from(Site).where(reachable(ctx.caller))) or 0,
        monitored=len(live),
        up=sum(each.state is State.UP for each in live),
        backed_up=backups.recent_count,
        advisories=feed_state(ctx).status if ctx.caller.is_admin else None,
        concerns=[
            *(_about(each, Kind.DOWN, each.problem or "", each.since) for each in monitors if each.state is State.DOWN),
            *_vulnerable(ctx),
            *_halted(ctx),
            *_unreachable(ctx),
            *backups.concerns,
            *_certificates(monitors),
            *_domains(ctx),
        ],
    )


def _environments(ctx: Context, *columns: Any) -> Select[*tuple[Any, ...]]:
    named = select(Site.site_id, Site.name, Environment.environment_id, Environment.environment, *columns)
    reached = named.select_from(Site).join(Environment).where(reachable(ctx.caller))
    return reached.order_by(func.lower(Site.name), Environment.environment_id)


def _about(place: Row[*tuple[Any, ...]] | MonitorRecord, kind: Kind, detail: str, at: datetime | None) -> Concern:
    ids = {"site_id": place.site_id, "environment_id": place.environment_id}
    return Concern(kind=kind, name=place.name, environment=place.environment, detail=detail, at=at, **ids)


def _vulnerable(ctx: Context) -> Iterator[Concern]:
    """For administrators only, as the threats themselves are: some are not yet public."""
    if ctx.caller.is_admin:
        for row in ctx.db.execute(_environments(ctx, Exposure.flaws).join(Exposure)):
            slugs = sorted({flaw.split("|")[1] for flaw in row.flaws})
            yield _about(row, Kind.VULNERABLE, ", ".join(slugs), None)


def _halted(ctx: Context) -> Iterator[Concern]:
    halted = select(Rollout).where(Rollout.status == Status.HALTED, visible(ctx.caller))
    for each in ctx.db.scalars(halted.order_by(Rollout.rollout_id.desc())):
        detail = f"Stopped in wave {each.wave}"
        yield Concern(kind=Kind.ROLLOUT, name=each.name, detail=detail, at=each.updated_at, rollout_id=each.rollout_id)


def _unreachable(ctx: Context) -> Iterator[Concern]:
    stale = _environments(ctx, Environment.sync_error, Environment.synced_at).where(Environment.sync_error != "")
    return (_about(row, Kind.UNREACHABLE, row.sync_error, row.synced_at) for row in ctx.db.execute(stale))


def _backups(ctx: Context) -> BackupStates:
    """An environment whose backups are off is neither recent nor a concern. A new one has time for its first."""
    schedule = ctx.installation.declared.find(Schedule, "backup")
    assert schedule
    period = schedule.period_seconds(ctx)
    good = Backup.environment_id == Environment.environment_id, Backup.is_complete, Backup.expired_at.is_(None)
    newest = select(Backup.created_at).where(*good).order_by(Backup.created_at.desc()).limit(1)
    own = select(Repository.error).where(Repository.environment_id == Environment.environment_id)
    error = own.order_by(Repository.repository_id.desc()).limit(1)
    columns = period.label("period"), newest.label("newest"), error.label("error"), Environment.created_at
    recent_count, concerns, moment = 0, [], now()
    for row in ctx.db.execute(_environments(ctx, *columns).where(period.is_not(None))):
        is_late = (moment - (row.newest or row.created_at)).total_seconds() > BACKUP_INTERVALS * row.period
        recent_count += bool(row.newest) and not is_late and row.environment == PRODUCTION
        if is_late or row.error:
            detail = row.error or ("Its backup is overdue" if row.newest else "It has never been backed up")
            concerns.append(_about(row, Kind.BACKUP, detail, row.newest))
    return BackupStates(recent_count, concerns)


def _certificates(monitors: list[MonitorRecord]) -> Iterator[Concern]:
    soon = now() + CERTIFICATE_NOTICE
    ending = [(end, each) for each in monitors if (end := each.certificate_expires_at) and end < soon]
    for end, each in sorted(ending, key=lambda pair: pair[0]):
        yield _about(each, Kind.CERTIFICATE, each.home_url, end)


def _domains(ctx: Context) -> Iterator[Concern]:
    ending = select(Domain).where(Domain.expires_at < now() + DOMAIN_NOTICE, reachable_domains(ctx.caller))
    for each in ctx.db.scalars(ending.order_by(Domain.expires_at)):
        detail = "It is set to renew by itself" if each.auto_renew else "It is not set to renew"
        yield Concern(kind=Kind.DOMAIN, name=each.name, detail=detail, at=each.expires_at, domain_id=each.domain_id)
