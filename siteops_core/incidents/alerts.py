"""Who sees which alert, and setting one aside."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, SQLColumnExpression, and_, case, func, or_, select

from siteops_core.base.caller import Caller, Right
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict, Invalid, NotFound
from siteops_core.base.paging import cut_to_page, on_page
from siteops_core.base.web.endpoints import Lookup, Trait, endpoint, finder
from siteops_core.domains.access import reachable_domains
from siteops_core.domains.models import Domain
from siteops_core.incidents.schemas import AlertFilter, Concern, KindOfAlert, Snooze
from siteops_core.jobs.work import Work
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record
from siteops_core.organization.alerts.kinds import AlertKind
from siteops_core.organization.alerts.models import Alert, State, Urgency
from siteops_core.organization.alerts.raising import end, lock_alerts, refresh_if_changed
from siteops_core.organization.users.identity import current_user
from siteops_core.sites.access import reachable
from siteops_core.sites.models import Site
from siteops_core.updates.rollouts.models import Rollout
from siteops_core.updates.rollouts.reading import visible
from siteops_core.wordpress.inventory.operations import after_sync

MOST_CLEARED = 500


def seen_by(ctx: Context, caller: Caller) -> ColumnElement[bool]:
    sites = select(Site.site_id).where(reachable(caller))
    # A whole fleet takes longer to list than each alert's site to look up.
    of_a_site = (
        sites.where(Site.site_id == Alert.site_id).correlate(Alert).exists()
        if caller.has_all_sites
        else Alert.site_id.in_(sites)
    )
    if caller.is_admin:
        return Alert.site_id.is_(None) | of_a_site
    shared = [each.name for each in _kinds_for(ctx, caller)]
    if caller.has_all_sites:
        return Alert.kind.in_(shared) & (Alert.site_id.is_(None) | of_a_site)
    domains = select(Domain.domain_id).where(reachable_domains(caller))
    rollouts = select(Rollout.rollout_id).where(visible(caller))
    linked = Alert.links["domain_id"].as_integer().in_(domains) | Alert.links["rollout_id"].as_integer().in_(rollouts)
    return and_(Alert.kind.in_(shared), or_(of_a_site, and_(Alert.site_id.is_(None), linked)))


def _kinds_for(ctx: Context, caller: Caller) -> list[AlertKind]:
    beyond = () if caller.is_admin else (Right.ADMIN,) if caller.is_staff else (Right.ADMIN, Right.STAFF)
    return [each for each in ctx.installation.declared.all(AlertKind) if each.needs not in beyond]


def shown(ctx: Context, alert: Alert) -> Concern:
    kind = ctx.installation.declared.find(AlertKind, alert.kind)
    own = {name: getattr(alert, name) for name in Concern.model_fields if hasattr(alert, name)}
    own |= {"title": kind.title if kind else alert.kind, "detail": alert.summary, **alert.links}
    return Concern(**own | {"evidence": alert.evidence if ctx.caller.is_operator else []})


def open_alerts(ctx: Context, *conditions: ColumnElement[bool]) -> list[Concern]:
    """The most urgent first."""
    urgency = _place_in(list(Urgency), Alert.severity)
    kind = _place_in(ctx.installation.declared.names(AlertKind), Alert.kind)
    name = func.lower(Alert.name) if ctx.installation.database.is_sqlite else func.lower(Alert.name).collate("C")
    alerts = select(Alert).filter_by(cleared_at=None).where(seen_by(ctx, ctx.caller), *conditions)
    in_order = alerts.order_by(urgency, kind, name, Alert.alert_id)
    return [shown(ctx, each) for each in ctx.db.scalars(on_page(ctx, in_order))]


def _place_in(values: Sequence[object], column: SQLColumnExpression[Any]) -> ColumnElement[int]:
    return case({str(value): place for place, value in enumerate(values)}, value=column, else_=0)


def _is_in(state: State) -> ColumnElement[bool]:
    """`Alert.state`, of one that is open."""
    is_snoozed = Alert.snoozed_until.is_not(None) & (Alert.snoozed_until > now())
    if state is State.SNOOZED:
        return is_snoozed
    is_acknowledged = func.coalesce(Alert.acknowledged_by, "") != ""
    return ~is_snoozed & (is_acknowledged if state is State.ACKNOWLEDGED else ~is_acknowledged)


@after_sync
def look_after_a_sync(work: Work, _: dict[str, Any]) -> None:
    for kind in work.installation.declared.all(AlertKind):
        if kind.of_environments:
            with work.installation.calling_out() as ctx:
                refresh_if_changed(ctx, kind, work.environment.environment_id)


@finder("alert_id")
def find_alert(ctx: Context, lookup: Lookup) -> Alert:
    if alert := ctx.db.scalar(select(Alert).filter_by(alert_id=lookup.id).where(seen_by(ctx, ctx.caller))):
        return alert
    raise NotFound(f"There is no alert {lookup.id}.")


@endpoint("GET", "/alerts", needs=Right.LOGIN, traits=Trait.BY_SITE)
def list_alerts(ctx: Context, query: AlertFilter) -> list[Concern]:
    """What is wrong with the things that the caller reaches, the most urgent first."""
    require_kinds(ctx, "kind", filter(None, [query.kind]))
    chosen = [getattr(Alert, name) == value for name in ("kind", "site_id") if (value := getattr(query, name))]
    if query.state is not State.CLEARED:
        return open_alerts(ctx, *chosen, *([_is_in(query.state)] if query.state else []))
    ended = select(Alert).where(Alert.cleared_at.is_not(None), seen_by(ctx, ctx.caller), *chosen)
    latest = ctx.db.scalars(ended.order_by(Alert.cleared_at.desc(), Alert.alert_id).limit(MOST_CLEARED))
    return [shown(ctx, each) for each in cut_to_page(ctx, list(latest))]


def require_kinds(ctx: Context, field: str, names: Iterable[str]) -> None:
    known = sorted(each.name for each in ctx.installation.declared.all(AlertKind))
    if unknown := set(names).difference(known):
        raise Invalid(field, f"{min(unknown)} is not one of {', '.join(known)}")


@endpoint("GET", "/alert-kinds", needs=Right.LOGIN, traits=Trait.BY_SITE)
def list_alert_kinds(ctx: Context) -> list[KindOfAlert]:
    """The kinds of alert that the caller may meet."""
    kinds = _kinds_for(ctx, ctx.caller)
    return [KindOfAlert(kind=each.name, title=each.title, severity=each.severity) for each in kinds]


@endpoint("POST", "/alerts/{alert_id}/acknowledge", needs=Right.STAFF, traits=Trait.BY_SITE)
def acknowledge_alert(ctx: Context, alert: Alert) -> Concern:
    """Acknowledge an alert. It leaves the overview until it changes, or is cleared if it reports a one-time event."""
    _set_aside(ctx, alert, "Acknowledged")
    alert.acknowledged_by = current_user(ctx).name
    if (kind := ctx.installation.declared.find(AlertKind, alert.kind)) and kind.is_event:
        end(alert, is_announced=False)
    return shown(ctx, alert)


@endpoint("POST", "/alerts/{alert_id}/snooze", needs=Right.STAFF, traits=Trait.BY_SITE)
def snooze_alert(ctx: Context, alert: Alert, body: Snooze) -> Concern:
    """Snooze an alert. It is hidden and silent for some hours, and is sent again if it is still open then."""
    _set_aside(ctx, alert, f"Snoozed for {body.hours:g} hours")
    alert.announce_at = alert.snoozed_until = now() + timedelta(hours=body.hours)
    return shown(ctx, alert)


def _set_aside(ctx: Context, alert: Alert, verb: str) -> None:
    lock_alerts(ctx)
    if ctx.locked(alert).cleared_at:
        raise Conflict("This alert has been cleared already.", code="alert_cleared")
    record(ctx, Subject("alert", alert.alert_id, alert.label), Action.UPDATED, f"{verb}: {alert.kind} of {alert.label}")
