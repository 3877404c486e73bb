"""How a worker reports to `POST /api`. A report is stored first, so none is lost while the service is down."""

from datetime import datetime, timedelta
from typing import Any

import requests
import structlog
from pydantic_core import to_json
from sqlalchemy import delete, exists, insert, select
from sqlalchemy.orm import Mapped, aliased, mapped_column

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.deferring import deferred, retry_at
from siteops_core.base.errors import Problem
from siteops_core.base.installation import Installation
from siteops_core.base.leases import Lease
from siteops_core.base.stored_values import internal_url
from siteops_core.base.tables import EncryptedJson, Record
from siteops_core.sites.ingest.cli_token import WORKER_HEADER, cli_token, worker_pass

log = structlog.get_logger()
TIMEOUT = timedelta(seconds=30)
MOST_FAULTS = 10
WORTH_RETRYING = {"token_invalid", "rest_no_route", "conflict", "throttled"}


class PendingReport(Record):
    __tablename__ = "pending_reports"

    report_id: Mapped[int] = mapped_column(primary_key=True)
    topic: Mapped[str] = mapped_column(index=True)
    """Reports on one topic arrive in the order that they were made, so a retry never overwrites newer data."""
    body: Mapped[dict[str, Any]] = mapped_column(EncryptedJson)
    attempts: Mapped[int] = mapped_column(default=0)
    due_at: Mapped[datetime] = mapped_column(index=True)


_earlier = aliased(PendingReport)
_IS_NEXT = ~exists().where(_earlier.topic == PendingReport.topic, _earlier.report_id < PendingReport.report_id)


def report(installation: Installation, command: str, **fields: object) -> bool:
    """False means that the report is kept, and will be stored later. It is stored once, however often it is sent."""
    topic = f"{command} {fields.get('site_id')} {fields.get('environment')}"
    with installation.writing() as ctx:
        must_wait = ctx.db.scalar(select(exists().where(PendingReport.topic == topic)))
        due_at = now() if must_wait else now() + 2 * TIMEOUT
        stored = insert(PendingReport).values(topic=topic, body={"command": command, **fields}, due_at=due_at)
        pending = ctx.db.scalars(stored.returning(PendingReport)).one()
    return not must_wait and _deliver(installation, pending)


def settle_report(ctx: Context, report_id: object) -> bool:
    """For the service, in the transaction that stores the report. False if an earlier delivery has done so."""
    this = delete(PendingReport).where(PendingReport.report_id == (report_id if type(report_id) is int else 0))
    return ctx.db.scalar(this.returning(PendingReport.report_id)) is not None


@deferred("report", PendingReport.due_at, by=PendingReport.topic, where=_IS_NEXT)
def retry_reports(lease: Lease, topic: str) -> None:
    with lease.installation.reading() as ctx:
        pending = ctx.db.scalar(select(PendingReport).where(PendingReport.topic == topic, _IS_NEXT))
    try:
        if pending:
            _deliver(lease.installation, pending)
    except Problem as refusal:
        log.error("the service refused a kept report", reason=refusal.message)


def _deliver(installation: Installation, pending: PendingReport) -> bool:
    reply = _post(installation, {**pending.body, "report_id": pending.report_id})
    if "response" in reply:
        return True
    status = reply["data"].get("status") if isinstance(reply.get("data"), dict) else None
    is_refused = status in range(400, 500) and reply.get("code") not in WORTH_RETRYING
    is_hopeless = is_refused or (status == 500 and pending.attempts >= MOST_FAULTS)
    with installation.writing() as ctx:
        if is_hopeless:
            settle_report(ctx, pending.report_id)
        else:
            log.warning("a report is kept for later", command=pending.body["command"], reason=reply.get("message"))
            if kept := ctx.db.get(PendingReport, pending.report_id, with_for_update=True):
                kept.attempts, kept.due_at = kept.attempts + 1, retry_at(kept.attempts, longest=60)
    if is_hopeless:
        raise Problem(f"The service refused the result: {reply.get('message')}")
    return False


def _post(installation: Installation, body: dict[str, Any]) -> dict[str, Any]:
    with installation.reading() as ctx:
        url, token = f"{internal_url(ctx)}{ctx.settings.api_root}/api", cli_token(ctx)
        headers = {"Content-Type": "application/json", WORKER_HEADER: worker_pass(ctx)}
    with requests.Session() as session:
        session.proxies = {"http": "", "https": "", "all": ""}
        try:
            reply = session.post(
                url,
                data=to_json({**body, "token": token}),
                headers=headers,
                timeout=TIMEOUT.total_seconds(),
                allow_redirects=False,
            ).json()
        except requests.RequestException as error:
            return {"message": f"{url} gave no usable answer ({type(error).__name__})"}
    return reply if isinstance(reply, dict) else {}
