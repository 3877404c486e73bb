"""One query for each kind of concern, over what the caller reaches."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, case, exists, func, literal, select

from siteops_core.backups.models import Backup, Repository
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.billing.plans.drafts import NO_OWNER
from siteops_core.billing.plans.standing import standings
from siteops_core.dashboard.attention.schemas import Attention, Concern, Kind
from siteops_core.domains.access import reachable_domains
from siteops_core.domains.models import Domain
from siteops_core.domains.registrar_sync import WARNING_DAYS
from siteops_core.jobs.scheduling.schedules import Schedule
from siteops_core.monitoring.uptime.history import current_state
from siteops_core.monitoring.uptime.models import Monitor, State
from siteops_core.organization.accounts.models import Account
from siteops_core.security.vulnerabilities.feeds import feed_state
from siteops_core.security.vulnerabilities.models import Exposure
from siteops_core.sites.access import reachable
from siteops_core.sites.models import PRODUCTION, Environment, Site
from siteops_core.updates.rollouts.models import Rollout, Status
from siteops_core.updates.rollouts.reading import visible

CERTIFICATE_NOTICE = timedelta(days=14)
DOMAIN_NOTICE = timedelta(days=max(WARNING_DAYS))
NEW_HOST_KEY = "The server shows another host key"
BACKUP_INTERVALS = 2
"""A backup may wait its turn or be retried, so one that is a little late is no concern."""
_GOOD_BACKUP = Backup.environment_id == Environment.environment_id, Backup.is_complete, Backup.expired_at.is_(None)


def attention(ctx: Context) -> Attention:
    is_watched, backups_since = Environment.monitor_enabled.expression, _backups_since(ctx)
    counted = select(
        func.count(),
        func.count().filter(is_watched),
        func.count().filter(is_watched, current_state() == State.UP),
        func.count().filter(_has_backup(backups_since)),
    )
    live = counted.select_from(Site).join(Environment).outerjoin(Monitor).where(Environment.environment == PRODUCTION)
    sites, monitored, up, backed_up = ctx.db.execute(live.where(reachable(ctx.caller))).one()
    return Attention(
        sites=sites,
        monitored=monitored,
        up=up,
        backed_up=backed_up,
        advisories=feed_state(ctx).status if ctx.caller.is_admin else None,
        concerns=[
            *_down(ctx),
            *_vulnerable(ctx),
            *_halted(ctx),
            *_unreachable(ctx),
            *_not_backed_up(ctx, backups_since),
            *_certificates(ctx),
            *_domains(ctx),
            *(_unbilled(ctx) if ctx.caller.is_admin else ()),
        ],
    )


def _environments(ctx: Context, *columns: Any) -> Select[*tuple[Any, ...]]:
    named = select(Site.site_id, Site.name, Environment.environment_id, Environment.environment, *columns)
    reached = named.select_from(Site).join(Environment).where(reachable(ctx.caller))
    return reached.order_by(func.lower(Site.name), Environment.environment_id)


def _about(place: Row[*tuple[Any, ...]], kind: Kind, detail: str, at: datetime | None) -> Concern:
    ids = {"site_id": place.site_id, "environment_id": place.environment_id}
    return Concern(kind=kind, name=place.name, environment=place.environment, detail=detail, at=at, **ids)


def _monitored(ctx: Context, *columns: Any) -> Select[*tuple[Any, ...]]:
    return _environments(ctx, *columns).join(Monitor).where(Environment.monitor_enabled)


def _down(ctx: Context) -> Iterator[Concern]:
    down = _monitored(ctx, Monitor.problem, Monitor.since).where(current_state() == State.DOWN)
    return (_about(row, Kind.DOWN, row.problem or "", row.since) for row in ctx.db.execute(down))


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
    """Any job may be the one that meets a new host key, long before the next sync fails."""
    why = case((Environment.offered_host_key != "", NEW_HOST_KEY), else_=Environment.sync_error).label("why")
    cut_off = _environments(ctx, why, Environment.synced_at).where(why != "")
    return (_about(row, Kind.UNREACHABLE, row.why, row.synced_at) for row in ctx.db.execute(cut_off))


def _backups_since(ctx: Context) -> ColumnElement[Any]:
    """The moment after which an environment should have a backup, or NULL if its backups are off."""
    schedule = ctx.installation.declared.find(Schedule, "backup")
    assert schedule
    moments = {
        int(period.total_seconds()): literal(now() - BACKUP_INTERVALS * period, Backup.created_at.type)
        for period in schedule.periods(ctx)
    }
    return case(moments, value=schedule.period_seconds(ctx))


def _has_backup(since: ColumnElement[Any]) -> ColumnElement[bool]:
    return exists().where(*_GOOD_BACKUP, Backup.created_at >= since)


def _not_backed_up(ctx: Context, since: ColumnElement[Any]) -> Iterator[Concern]:
    """A new environment has time for its first backup."""
    newest = select(func.max(Backup.created_at)).where(*_GOOD_BACKUP).label("newest")
    own = select(Repository.error).where(Repository.environment_id == Environment.environment_id)
    error = own.order_by(Repository.repository_id.desc()).limit(1).label("error")
    is_late = (Environment.created_at < since) & ~_has_backup(since)
    for row in ctx.db.execute(_environments(ctx, newest, error).where(is_late | ((error != "") & since.is_not(None)))):
        detail = row.error or ("Its backup is overdue" if row.newest else "It has never been backed up")
        yield _about(row, Kind.BACKUP, detail, row.newest)


def _certificates(ctx: Context) -> Iterator[Concern]:
    end = Monitor.certificate_expires_at
    ending = _monitored(ctx, Environment.home_url, end).where(end < now() + CERTIFICATE_NOTICE)
    rows = ctx.db.execute(ending.order_by(None).order_by(end))
    return (_about(row, Kind.CERTIFICATE, row.home_url, row.certificate_expires_at) for row in rows)


def _domains(ctx: Context) -> Iterator[Concern]:
    ending = select(Domain).where(Domain.expires_at < now() + DOMAIN_NOTICE, reachable_domains(ctx.caller))
    for each in ctx.db.scalars(ending.order_by(Domain.expires_at)):
        detail = "It is set to renew by itself" if each.auto_renew else "It is not set to renew"
        yield Concern(kind=Kind.DOMAIN, name=each.name, detail=detail, at=each.expires_at, domain_id=each.domain_id)


def _unbilled(ctx: Context) -> Iterator[Concern]:
    for each in standings(ctx, Account.plan["next_renewal"].as_string() != ""):
        if each.plan.next_renewal and (detail := each.liability.doubt if each.owner_id else NO_OWNER):
            name, account_id, at = each.account.name, each.account.account_id, each.plan.next_renewal
            yield Concern(kind=Kind.UNBILLED, name=name, detail=detail, at=at, account_id=account_id)
