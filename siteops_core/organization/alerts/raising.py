"""Keeps the alerts true to what the conditions find."""

from collections.abc import Collection, Iterator, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from sqlalchemy import delete, func, select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import for_each, recurring
from siteops_core.organization.alerts.kinds import AlertKind, Finding
from siteops_core.organization.alerts.models import Alert, State

ADVISORY_LOCK = 0x5173_00A1
GATHER_FOR = timedelta(seconds=3)
LONGEST_HOLD = timedelta(seconds=60)
KEPT = timedelta(days=365)
MOST_EVIDENCE, LONGEST_LINE = 100, 500


class News(NamedTuple):
    alert: Alert
    marks: Sequence[str]


def refresh(ctx: Context, kind: AlertKind, environment_id: int | None = None) -> None:
    lock_alerts(ctx)
    for alert, finding in list(_changes(ctx, kind, environment_id)):
        if finding:
            ctx.db.add(alert := alert or Alert(kind=kind.name, key=finding.key, marks=[], raised_at=now()))
            _update(alert, kind, finding)
        elif alert:
            end(alert)


def refresh_if_changed(ctx: Context, kind: AlertKind, environment_id: int | None = None) -> None:
    """It looks first without the lock, since mostly nothing has changed."""
    if list(_changes(ctx, kind, environment_id)):
        ctx.db.flush()
        ctx.db.expire_all()
        refresh(ctx, kind, environment_id)


def lock_alerts(ctx: Context) -> None:
    ctx.take_write_lock()
    if not ctx.installation.database.is_sqlite:
        ctx.db.execute(select(func.pg_advisory_xact_lock(ADVISORY_LOCK)))


def _changes(
    ctx: Context, kind: AlertKind, environment_id: int | None
) -> Iterator[tuple[Alert | None, Finding | None]]:
    own = select(Alert).filter_by(kind=kind.name, **({"environment_id": environment_id} if environment_id else {}))
    alerts = {each.key: each for each in ctx.db.scalars(own.filter_by(cleared_at=None))}
    dismissed = own.with_only_columns(Alert.key).where(Alert.acknowledged_by.is_not(None))
    seen = set(ctx.db.scalars(dismissed)) - alerts.keys() if kind.is_event else set()
    for finding in kind.look(ctx, environment_id):
        if finding.key not in seen:
            seen.add(finding.key)
            alert = alerts.pop(finding.key, None)
            if alert is None or any(getattr(alert, name) != value for name, value in _values(alert, finding).items()):
                yield alert, finding
    yield from ((each, None) for each in alerts.values())


def _values(alert: Alert, finding: Finding) -> dict[str, Any]:
    same = ("name", "summary", "at", "site_id", "environment_id", "environment", "group")
    return {name: getattr(finding, name) for name in same} | {
        "evidence": [line[:LONGEST_LINE] for line in finding.evidence[:MOST_EVIDENCE]],
        "marks": sorted(set(finding.marks)),
        "links": dict(finding.links),
        "held_until": alert.raised_at + LONGEST_HOLD if finding.is_held else None,
    }


def _update(alert: Alert, kind: AlertKind, finding: Finding) -> None:
    new = set(finding.marks).difference(alert.marks)
    alert.unmailed = sorted(new | set(finding.marks).intersection(alert.unmailed or ())) or None
    if new:
        alert.acknowledged_by, alert.announce_at = None, max(now() + GATHER_FOR, alert.snoozed_until or now())
    alert.severity = kind.severity
    for name, value in _values(alert, finding).items():
        setattr(alert, name, value)


def end(alert: Alert, *, is_mailed: bool = False, is_announced: bool = True) -> None:
    alert.cleared_at, alert.unmailed, alert.held_until = now(), ["cleared"] if is_mailed else None, None
    alert.announce_at = now() + GATHER_FOR if alert.was_announced and is_announced else None


def clear(ctx: Context, kind: str, environment_ids: Collection[int], *, group: str = "", **how: bool) -> None:
    """At the moment that it is mended, so that a new failure is news however soon it follows."""
    wanted = select(Alert).filter_by(kind=kind, cleared_at=None).where(Alert.environment_id.in_(environment_ids))
    wanted = wanted.filter_by(group=group) if group else wanted
    if ctx.db.scalar(wanted.limit(1)):
        lock_alerts(ctx)
        for alert in ctx.db.scalars(wanted):
            end(alert, **how)


def take_news(
    ctx: Context, kind: AlertKind, environment_id: int | None = None, *, waiting: Collection[str] = ()
) -> list[News]:
    """What has not been mailed, by name. The caller mails it in this transaction. Groups may be kept `waiting`."""
    refresh(ctx, kind, environment_id)
    due = select(Alert).filter_by(kind=kind.name).where(Alert.unmailed.is_not(None), Alert.group.not_in(waiting))
    due = due.filter_by(environment_id=environment_id) if environment_id else due
    news = []
    for alert in ctx.db.scalars(due.order_by(Alert.name, Alert.alert_id)).all():
        if alert.state is not State.SNOOZED and not (alert.held_until and alert.held_until > now()):
            news.append(News(alert, alert.unmailed or ()))
            alert.unmailed, alert.mailed_at = None, now()
    return news


@recurring("alerts", every=timedelta(seconds=30))
def refresh_alerts(installation: Installation) -> None:
    """Raise an alert for each thing that has gone wrong, and clear those that are mended."""
    kinds = [each for each in installation.declared.all(AlertKind) if each.is_polled]
    if failures := for_each(installation, lambda ctx, place: refresh_if_changed(ctx, kinds[place]), range(len(kinds))):
        raise failures[0]


@recurring("purge-alerts", every=timedelta(days=1))
def purge_alerts(installation: Installation) -> None:
    """Delete the alerts that were cleared over a year ago."""
    with installation.writing() as ctx:
        ctx.db.execute(delete(Alert).where(Alert.cleared_at < now() - KEPT))
