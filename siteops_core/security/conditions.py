"""What a sync shows of tampering, and which of its checks had no answer."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta

from sqlalchemy import func, select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.monitoring.uptime.models import Monitor, State
from siteops_core.organization.alerts.kinds import Finding, condition
from siteops_core.organization.alerts.models import Urgency
from siteops_core.security.admin_sessions.models import SessionSnapshot
from siteops_core.security.checksums.models import Checked, Verdict
from siteops_core.security.malware.models import MalwareState
from siteops_core.sites.findings import found_at, looked_at
from siteops_core.sites.models import Environment
from siteops_core.wordpress.inventory.readings import SESSIONS_ERROR
from siteops_core.wordpress.inventory.terms import SERIOUS
from siteops_core.wordpress.inventory.verification import Status

ANOMALY_SHOWN_FOR = timedelta(days=30)
SYNC_TAKES_AT_MOST = timedelta(hours=1)


def _changed(ctx: Context, environment_id: int | None, checked: Checked) -> Iterator[Finding]:
    failed = looked_at(environment_id, Verdict.details).join(Verdict)
    for row in ctx.db.execute(failed.where(Verdict.checked == checked, Verdict.last_answer == Status.FAIL)):
        listed = (each for key in ("modified", "missing") if isinstance(each := row.details.get(key), list))
        names = [
            f"{file.get('slug')}/{file.get('file')}" if isinstance(file, dict) else str(file)
            for each in listed
            for file in each
        ]
        summary = f"Files that differ from the official ones: {len(names):,}"
        yield found_at(row, summary, evidence=names, marks=names[:1000] or ["raised"])


@condition("core_files", "Modified core files", Urgency.CRITICAL)
def changed_core(ctx: Context, environment_id: int | None) -> Iterator[Finding]:
    return _changed(ctx, environment_id, Checked.CORE)


@condition("plugin_files", "Modified plugin files", Urgency.HIGH)
def changed_plugins(ctx: Context, environment_id: int | None) -> Iterator[Finding]:
    return _changed(ctx, environment_id, Checked.PLUGINS)


@condition("takeover", "Session anomalies", Urgency.CRITICAL, is_event=True)
def anomalies(ctx: Context, environment_id: int | None) -> Iterator[Finding]:
    snapshot = SessionSnapshot
    recent = looked_at(environment_id, snapshot.session_snapshot_id, snapshot.anomalies, snapshot.collected_at)
    recent = recent.join(snapshot, snapshot.environment_id == Environment.environment_id)
    recent = recent.where(snapshot.max_severity.in_(SERIOUS), snapshot.created_at > now() - ANOMALY_SHOWN_FOR)
    for row in ctx.db.execute(recent):
        details = [each["detail"] for each in row.anomalies]
        yield found_at(row, details[0][:300], key=row.session_snapshot_id, at=row.collected_at, evidence=details)


@condition("open_door", "Anyone can become an administrator", Urgency.HIGH)
def administrator_by_default(ctx: Context, environment_id: int | None) -> Iterator[Finding]:
    wanted = looked_at(environment_id).where(Environment.details["default_role"].as_string() == "administrator")
    return (found_at(row, "The default role of a new user is administrator.") for row in ctx.db.execute(wanted))


@condition("unchecked", "A check could not run", Urgency.LOW)
def unanswered_checks(ctx: Context, environment_id: int | None) -> Iterator[Finding]:
    places, reasons = {}, defaultdict[int, dict[str, str]](dict)
    verdicts = looked_at(environment_id, Verdict.checked).join(Verdict).where(Verdict.status == Status.UNKNOWN)
    for row in ctx.db.execute(verdicts):
        places[row.environment_id] = row
        reasons[row.environment_id][f"{row.checked.name.lower()} checksums"] = "They could not be compared."
    scans = looked_at(environment_id, MalwareState.error, MalwareState.unchecked).join(MalwareState)
    for row in ctx.db.execute(scans.where(MalwareState.needs_attention)):
        if why := row.error or next((f"{name}: {why}" for name, why in row.unchecked.items()), ""):
            places[row.environment_id], reasons[row.environment_id]["malware scan"] = row, why
    own = SessionSnapshot.environment_id == Environment.environment_id
    last = select(func.max(SessionSnapshot.created_at)).where(own).label("last")
    for row in ctx.db.execute(looked_at(environment_id, last, MalwareState.scanned_at).join(MalwareState)):
        if row.last is None or row.last < row.scanned_at - SYNC_TAKES_AT_MOST:
            places[row.environment_id] = row
            reasons[row.environment_id]["takeover check"] = "The last sync could not read the site's sessions."
    cause = Environment.details[SESSIONS_ERROR].as_string().label("cause")
    for row in ctx.db.execute(looked_at(environment_id, cause).where(cause.is_not(None))):
        places[row.environment_id], reasons[row.environment_id]["takeover check"] = row, row.cause
    unasked = looked_at(environment_id, Monitor.problem, Environment.details).join(Monitor).filter_by(failures=0)
    unasked = unasked.where(Environment.monitor_enabled, Monitor.state == State.UNKNOWN, Monitor.problem.is_not(None))
    for row in (each for each in ctx.db.execute(unasked) if not each.details.get("deactivated")):
        places[row.environment_id], reasons[row.environment_id]["uptime monitor"] = row, row.problem
    for own_id, failed in reasons.items():
        evidence = [f"{check}: {why}" for check, why in sorted(failed.items())]
        yield found_at(
            places[own_id], f"No answer from: {', '.join(sorted(failed))}", evidence=evidence, marks=list(failed)
        )
