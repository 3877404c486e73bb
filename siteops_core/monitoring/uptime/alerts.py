"""Mails the operator. What happens at about the same time shares one mail."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from sqlalchemy import func, select

from siteops_core.base.caller import Right
from siteops_core.base.checks import Unwell, check
from siteops_core.base.clock import as_text, as_unix, now
from siteops_core.base.context import Context
from siteops_core.base.installation import Installation
from siteops_core.base.mail import Mail
from siteops_core.base.recurring import recurring
from siteops_core.base.stored_values import store_value, stored_value
from siteops_core.monitoring.uptime.conditions import expiring_certificates, sites_down
from siteops_core.monitoring.uptime.models import Monitor
from siteops_core.monitoring.uptime.results import emit_about
from siteops_core.organization.alerts.kinds import Finding, condition
from siteops_core.organization.alerts.models import Alert, Urgency
from siteops_core.organization.alerts.raising import take_news
from siteops_core.organization.users.operator import alert_operator

MANY = 5
QUIET_AFTER_MANY = timedelta(minutes=5)
MOST_LISTED = 200
LATE = timedelta(minutes=15)
_QUIET_UNTIL, _CUT_OFF = "uptime_quiet_until", "uptime_cut_off"


@recurring("mail-outages", every=timedelta(seconds=30))
def mail_outages(installation: Installation) -> None:
    """Mail the operator about sites that went down or came back, and about a monitor that is cut off."""
    with installation.writing() as ctx:
        _mail_own_network(ctx)
        if as_unix(now()) < (stored_value(ctx, _QUIET_UNTIL) or 0):
            return
        outages = [alert for alert, _ in take_news(ctx, sites_down)]
        _mail(ctx, "Up again", [(each, _recovery(each)) for each in outages if each.cleared_at])
        _mail(ctx, "Down", [(each, _failure(each)) for each in outages if not each.cleared_at])
        if len(outages) >= MANY:
            store_value(ctx, _QUIET_UNTIL, as_unix(now() + QUIET_AFTER_MANY))


def _failure(outage: Alert) -> str:
    return f"Down since {as_text(outage.at or outage.raised_at)} UTC. {outage.summary}"


def _recovery(outage: Alert) -> str:
    began = outage.at or outage.raised_at
    lasted = timedelta(seconds=round(((outage.cleared_at or now()) - began).total_seconds()))
    return f"It was down for {lasted} from {as_text(began)} UTC. {outage.summary}"


def _mail_own_network(ctx: Context) -> None:
    is_cut_off = ctx.db.scalar(select(Monitor.environment_id).where(Monitor.cut_off).limit(1)) is not None
    if is_cut_off == bool(stored_value(ctx, _CUT_OFF)):
        return
    store_value(ctx, _CUT_OFF, is_cut_off)
    if is_cut_off:
        cause = "Either a worker has lost its network or its DNS, or all of the servers that it tried are down at once."
        effect = "Until it reaches one again, it counts no site as down."
        alert_operator(ctx, Mail("The uptime monitor reaches no site", [cause, effect]))
    else:
        alert_operator(ctx, Mail("The uptime monitor reaches sites again", ["Outages are being reported again."]))


@recurring("mail-expiring-certificates", every=timedelta(hours=1))
def mail_expiring_certificates(installation: Installation) -> None:
    """Mail the operator about TLS certificates that expire within 14 days, 7 days and 1 day."""
    with installation.writing() as ctx:
        lines = []
        for alert, _ in take_news(ctx, expiring_certificates):
            expiry = alert.at or now()
            emit_about(ctx, ctx.db.get_one(Monitor, alert.environment_id), "certificate.expiring", expires_at=expiry)
            lines.append((alert, f"Its certificate expires on {as_text(expiry)} UTC. Renew it."))
        _mail(ctx, "Certificate expiring", lines)


def _mail(ctx: Context, heading: str, news: Sequence[tuple[Alert, str]]) -> None:
    if not news:
        return
    which = news[0][0].label if len(news) == 1 else f"{len(news)} environments"
    bullets = [f"{alert.label}, {alert.evidence[0]}: {line}" for alert, line in news[:MOST_LISTED]]
    if len(news) > MOST_LISTED:
        bullets.append(f"And {len(news) - MOST_LISTED} more. GET /uptime shows them all.")
    alert_operator(ctx, Mail(f"{heading}: {which}", bullets=bullets))


@check("uptime")
def check_uptime_monitor(installation: Installation) -> str:
    with installation.reading() as ctx:
        counts = select(func.count(), func.count().filter(Monitor.due_at < now() - LATE))
        watched, late, cut_off = ctx.db.execute(counts.add_columns(func.count().filter(Monitor.cut_off))).one()
    if cut_off:
        raise Unwell("a worker reaches no site. Check its network and its DNS.")
    if late:
        raise Unwell(f"{late} checks are over 15 minutes late. Start a worker, or raise SITEOPS_UPTIME_THREADS.")
    return f"{watched} environments are watched."


@condition("monitor", "The uptime monitor is not working", Urgency.HIGH, needs=Right.STAFF, of_environments=False)
def blind_monitor(ctx: Context, _: int | None) -> Iterator[Finding]:
    if count := ctx.db.scalar(select(func.count()).where(Monitor.cut_off | (Monitor.due_at < now() - LATE))):
        yield Finding(key="", name="Uptime monitor", summary=f"It cannot tell whether {count:,} environments are up.")
