"""Tells channels and webhooks of raised and cleared alerts. What happens together is one message."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta

from sqlalchemy import select
from sqlalchemy.orm import undefer

from siteops_core.base.caller import Right
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.deferring import deferred
from siteops_core.base.leases import Lease
from siteops_core.base.mail import Mail
from siteops_core.base.stored_values import public_url
from siteops_core.domains.models import Domain
from siteops_core.incidents.alerts import seen_by, shown
from siteops_core.incidents.channels.models import Channel, ChannelMessage
from siteops_core.monitoring.webhooks.audiences import Audience
from siteops_core.monitoring.webhooks.emitting import emit
from siteops_core.organization.alerts.kinds import AlertKind
from siteops_core.organization.alerts.models import Alert
from siteops_core.organization.alerts.raising import LONGEST_HOLD, lock_alerts, refresh, take_news
from siteops_core.organization.users.models import User
from siteops_core.organization.users.operator import alert_operator
from siteops_core.sdk import Notice
from siteops_core.sites.models import Site, label_key, labels_in

MOST_LINES = 10
LOOK_AGAIN_AFTER = timedelta(seconds=2)


@deferred("alerts", Alert.announce_at)
def announce_alerts(lease: Lease, _: int) -> None:
    with lease.installation.writing() as ctx:
        lock_alerts(ctx)
        for name in ctx.db.scalars(select(Alert.kind).where(Alert.announce_at <= now()).distinct()).all():
            waiting = select(Alert).filter_by(kind=name).where(Alert.announce_at.is_not(None)).order_by(Alert.name)
            kind = ctx.installation.declared.find(AlertKind, name)
            if kind and ctx.db.scalar(waiting.where(Alert.held_until > now()).limit(1)):
                refresh(ctx, kind)
            alerts = [
                each for each in ctx.db.scalars(waiting) if each.cleared_at or (each.snoozed_until or now()) <= now()
            ]
            is_held = any(each.held_until and each.held_until > now() for each in alerts)
            can_wait = is_held and all(each.raised_at > now() - LONGEST_HOLD for each in alerts if not each.cleared_at)
            for each in alerts:
                each.announce_at = now() + LOOK_AGAIN_AFTER if can_wait else None
            if kind and not can_wait:
                _announce(ctx, kind, alerts)


def _announce(ctx: Context, kind: AlertKind, alerts: Sequence[Alert]) -> None:
    for channel, owner in ctx.db.execute(select(Channel, User).join(User)).all():
        if kind.severity.reaches(channel.severity) and kind.name in (channel.kinds or [kind.name]):
            own = _routed(ctx, channel, owner, kind, alerts)
            # Others of its group that are still open have been told of, and their end will be.
            told = {each.group for each in own if each.was_announced and not each.cleared_at and each not in alerts}
            batches = defaultdict(list)
            for each in own:
                if each in alerts and not (each.group and each.group in told):
                    batches[bool(each.cleared_at)].append(each)
            for batch in batches.values():
                stored = asdict(_notice(ctx, kind, batch))
                ctx.db.add(ChannelMessage(channel_id=channel.channel_id, notice=stored, due_at=now()))
    for each in alerts:
        each.was_announced = True
        audience = Audience(site_ids=[each.site_id] if each.site_id and kind.needs is Right.SITES else [])
        data = shown(ctx, each).model_dump(mode="json", exclude={"evidence"})
        emit(ctx, "alert.cleared" if each.cleared_at else "alert.raised", data, audience)
    if kind.mails_itself and (news := [alert for alert, _ in take_news(ctx, kind)]):
        notice = _notice(ctx, kind, news)
        evidence = news[0].evidence if len(news) == 1 else []
        alert_operator(ctx, Mail(notice.title, notice.lines, bullets=evidence))


def _routed(ctx: Context, channel: Channel, owner: User, kind: AlertKind, also: Sequence[Alert]) -> list[Alert]:
    is_relevant = Alert.cleared_at.is_(None) | Alert.alert_id.in_([each.alert_id for each in also])
    wanted = select(Alert, Site).outerjoin(Site, Site.site_id == Alert.site_id).options(undefer(Site.details))
    wanted = wanted.where(Alert.kind == kind.name, is_relevant, seen_by(ctx, owner.as_caller)).order_by(Alert.name)
    labels = set(map(label_key, channel.labels))
    return [
        alert
        for alert, site in ctx.db.execute(wanted)
        if (not channel.account_ids or not _accounts_of(ctx, alert, site).isdisjoint(channel.account_ids))
        and (not labels or (site and not labels.isdisjoint(labels_in(site.details.get("labels")))))
    ]


def _accounts_of(ctx: Context, alert: Alert, site: Site | None) -> set[int | None]:
    if domain := ctx.db.get(Domain, alert.links.get("domain_id", 0)) if not site else None:
        return set(domain.account_ids)
    return {site.account_id, site.customer_id} if site else {alert.links.get("account_id")}


def _notice(ctx: Context, kind: AlertKind, alerts: Sequence[Alert]) -> Notice:
    first, is_one = alerts[0], len(alerts) == 1
    lines = [first.summary] if is_one else [f"{each.label}: {each.summary}" for each in alerts[:MOST_LINES]]
    incidents = {each.links.get("incident_id") for each in alerts}
    page = f"incidents/{first.links['incident_id']}" if len(incidents) == 1 and None not in incidents else "alerts"
    which = first.label if is_one else f"{len(alerts):,} {'environments' if first.environment else 'alerts'}"
    return Notice(
        title=f"{'Cleared. ' * bool(first.cleared_at)}{kind.title}: {which}",
        lines=[*lines, *[f"And {len(alerts) - MOST_LINES:,} more."] * (len(alerts) > MOST_LINES)],
        severity=kind.severity,
        is_cleared=bool(first.cleared_at),
        url=f"{public_url(ctx)}/#/{page}",
    )
