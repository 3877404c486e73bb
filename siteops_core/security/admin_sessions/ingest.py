from dataclasses import replace
from datetime import datetime
from typing import Annotated, Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json
from sqlalchemy import select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest, Invalid, invalid_input
from siteops_core.base.schemas import FromJsonText
from siteops_core.base.web.inputs import refuse_unstorable
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.security.admin_sessions.expecting import take_expected
from siteops_core.security.admin_sessions.models import SessionSnapshot
from siteops_core.security.admin_sessions.rules import anomalies_in, own_login
from siteops_core.security.admin_sessions.schemas import Anomaly, Signal
from siteops_core.security.notices.facts import MOST_LINES, at_most_a_page
from siteops_core.sites.ingest.commands import Answer, Posted, ingest_command
from siteops_core.sites.ingest.site_commands import posted_environment
from siteops_core.sites.models import Environment, Site

LARGEST_PAYLOAD = 1_000_000
INVALID = "session_snapshot_invalid"
_OBJECT = TypeAdapter[dict[str, Any]](Annotated[dict[str, Any], FromJsonText])


@ingest_command("session-snapshot")
def store_snapshot(ctx: Context, site: Site | None, posted: Posted) -> Answer:
    payload, signal = _read(posted.get("data"))
    name = posted.get("environment")
    named = site.environment(name) if site and isinstance(name, str) else None
    environment = ctx.locked(named or posted_environment(ctx, site, posted, signal.environment_id))
    collected_at = min(signal.collected_at or now(), now())
    expected = take_expected(ctx, environment.environment_id, collected_at, set(map(own_login, signal.accounts)))
    anomalies = anomalies_in(signal, _previous(ctx, environment, collected_at), expected)
    worst = anomalies[0]["severity"] if anomalies else None
    snapshot = SessionSnapshot(
        site_id=environment.site_id,
        environment_id=environment.environment_id,
        collected_at=collected_at,
        total_users=signal.total_users,
        session_token_rows=signal.session_token_rows,
        admin_users=signal.administrator.users,
        admin_sessions=signal.administrator.active_sessions,
        admin_unique_ips=signal.administrator.unique_ips,
        admin_capable_users=signal.admin_capable.users,
        injected_caps_count=len(signal.injected_users),
        super_admin_count=len(signal.super_admins),
        anomaly_count=len(anomalies),
        max_severity=worst,
        anomalies=anomalies,
        payload=payload,
    )
    ctx.db.add(snapshot)
    if anomalies:
        _record(ctx, environment, anomalies)
    said = f"Stored a session snapshot of {environment.label}."
    return Answer(response=said, anomalies=len(anomalies), max_severity=worst or "none")


def _read(data: object) -> tuple[dict[str, Any], Signal]:
    try:
        payload = _OBJECT.validate_python(data)
    except ValidationError:
        raise Invalid("data", "must be an object, or one as JSON text", code=INVALID) from None
    if not payload or len(to_json(payload)) > LARGEST_PAYLOAD:
        raise Invalid("data", f"must hold something, and at most {LARGEST_PAYLOAD:,} bytes", code=INVALID)
    refuse_unstorable(payload, ("data",))
    try:
        return payload, Signal.model_validate(payload)
    except ValidationError as error:
        faults = invalid_input(error)
        raise BadRequest(faults.message, code=INVALID, errors=faults.errors) from None


def _previous(ctx: Context, environment: Environment, collected_at: datetime) -> Signal | None:
    """By when it was collected, so that a post which comes late is not what the next one is compared with."""
    own = select(SessionSnapshot.payload).where(SessionSnapshot.environment_id == environment.environment_id)
    own = own.order_by(SessionSnapshot.collected_at.desc(), SessionSnapshot.session_snapshot_id.desc())
    payload = ctx.db.scalar(own.where(SessionSnapshot.collected_at <= collected_at).limit(1))
    return None if payload is None else Signal.model_validate(payload)


def _record(ctx: Context, environment: Environment, anomalies: list[Anomaly]) -> None:
    own_id = environment.environment_id
    subject = replace(environment.site.subject, entity_type="environment", entity_id=own_id, name=environment.label)
    said = " ".join(at_most_a_page([f"[{each['severity']}] {each['detail']}" for each in anomalies]))
    ids = {"site_id": environment.site_id, "environment_id": own_id}
    record(ctx, subject, Action.SESSION_ANOMALY, said, **ids, anomalies=anomalies[:MOST_LINES])
