"""How a worker reports to `POST /api`. A report is stored first, so none is lost while the service is down."""

from datetime import datetime, timedelta
from typing import Any

import requests
import structlog
from pydantic_core import to_json
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.clock import now
from siteops_core.base.errors import Problem
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import chore
from siteops_core.base.stored_values import internal_url
from siteops_core.base.tables import EncryptedJson, Record
from siteops_core.ingest.cli_token import cli_token

log = structlog.get_logger()
TIMEOUT = timedelta(seconds=30)
RETRY_AFTER = timedelta(seconds=3)
REFUSED_FOR_GOOD = {
    "command_invalid",
    "invalid_command",
    "not_found",
    "rest_body_too_large",
    "rest_invalid_json",
    "rest_invalid_param",
    "rest_missing_callback_param",
}


class PendingReport(Record):
    __tablename__ = "pending_reports"

    report_id: Mapped[int] = mapped_column(primary_key=True)
    body: Mapped[dict[str, Any]] = mapped_column(EncryptedJson)
    attempts: Mapped[int] = mapped_column(default=0)
    due_at: Mapped[datetime] = mapped_column(index=True)


def report(installation: Installation, command: str, **fields: object) -> bool:
    """False means that the report is kept and will be retried. It may arrive twice, so its command must allow that."""
    pending = PendingReport(body={"command": command, **fields}, due_at=now() + 2 * TIMEOUT)
    with installation.writing() as ctx:
        ctx.db.add(pending)
    return _deliver(installation, pending)


@chore(every=timedelta(seconds=1))
def retry_reports(installation: Installation) -> None:
    is_due = PendingReport.due_at <= now()
    with installation.reading() as ctx:
        report_ids = ctx.db.scalars(select(PendingReport.report_id).where(is_due).order_by(PendingReport.due_at)).all()
    for report_id in report_ids:
        with installation.writing() as ctx:
            claim = update(PendingReport).where(PendingReport.report_id == report_id, is_due)
            pending = ctx.db.scalar(claim.values(due_at=now() + 2 * TIMEOUT).returning(PendingReport))
        try:
            if pending and not _deliver(installation, pending):
                return
        except Problem as refusal:
            log.error("the service refused a kept report", reason=refusal.message)


def _deliver(installation: Installation, pending: PendingReport) -> bool:
    reply = _post(installation, pending.body)
    arrived = "response" in reply
    refused = reply.get("code") in REFUSED_FOR_GOOD
    this = PendingReport.report_id == pending.report_id
    with installation.writing() as ctx:
        if arrived or refused:
            ctx.db.execute(delete(PendingReport).where(this))
        else:
            log.warning("a report is kept for later", command=pending.body["command"], reason=reply.get("message"))
            due_at = now() + RETRY_AFTER * min(pending.attempts + 1, 20)
            ctx.db.execute(update(PendingReport).where(this).values(attempts=pending.attempts + 1, due_at=due_at))
    if refused:
        raise Problem(f"The service refused the result: {reply.get('message')}")
    return arrived


def _post(installation: Installation, body: dict[str, Any]) -> dict[str, Any]:
    with installation.reading() as ctx:
        url, token = f"{internal_url(ctx)}{ctx.settings.api_root}/api", cli_token(ctx)
    with requests.Session() as session:
        session.proxies = {"http": "", "https": "", "all": ""}
        try:
            reply = session.post(
                url,
                data=to_json({**body, "token": token}),
                headers={"Content-Type": "application/json"},
                timeout=TIMEOUT.total_seconds(),
                allow_redirects=False,
            ).json()
        except requests.RequestException as error:
            return {"message": f"{url} gave no usable answer ({type(error).__name__})"}
    return reply if isinstance(reply, dict) else {}
