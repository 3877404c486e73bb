"""Sends what is due. Each webhook has a thread to itself, so a receiver that hangs delays no other."""

import random
import re
import threading
import time
from datetime import timedelta
from urllib.parse import urlsplit

import structlog
from pydantic import Field
from sqlalchemy import ColumnElement, delete, func, select, update

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.fetching import FetchFailed, fetch
from siteops_core.base.installation import Installation
from siteops_core.base.mail import Mail, send_mail
from siteops_core.base.recurring import chore, recurring
from siteops_core.base.settings import SettingsGroup
from siteops_core.base.text import storable
from siteops_core.monitoring.webhooks.audiences import Audience
from siteops_core.monitoring.webhooks.models import Delivery, DeliveryStatus, Webhook
from siteops_core.monitoring.webhooks.schemas import Attempt
from siteops_core.monitoring.webhooks.signatures import signed_headers
from siteops_core.organization.users.models import User

log = structlog.get_logger()
TIMEOUT_SECONDS = 15
SENDING_TAKES_AT_MOST = timedelta(minutes=1)
PAUSES = (5, 30, 120, 600, 1800, 3600)
MOST_THREADS = 64
MOST_ATTEMPTS_LOGGED = 20
GONE = 410


class WebhookSettings(SettingsGroup):
    """Webhooks"""

    webhook_retry_hours: float = Field(default=72, ge=0, le=8760)
    """How long a delivery is tried before it counts as failed."""
    webhook_keep_days: int = Field(default=30, ge=1, le=36_500)
    """How long a delivery stays in the log, from where it can be sent again."""


def _senders(installation: Installation) -> set[int]:
    """The webhooks for which this process has a thread."""
    return set()


@chore(every=timedelta(seconds=1))
def deliver_webhooks(installation: Installation) -> None:
    busy = installation.part(_senders)
    with installation.reading() as ctx:
        waiting = _is_due() & Delivery.webhook_id.not_in(busy.copy())
        due = select(Delivery.webhook_id).where(waiting).group_by(Delivery.webhook_id)
        webhook_ids = ctx.db.scalars(due.order_by(func.min(Delivery.due_at)).limit(MOST_THREADS - len(busy))).all()
    for webhook_id in webhook_ids:
        busy.add(webhook_id)
        threading.Thread(target=_send_all, args=(installation, webhook_id, busy), daemon=True).start()


def _is_due() -> ColumnElement[bool]:
    return (Delivery.due_at <= now()) & Delivery.webhook.has(Webhook.enabled)


def _send_all(installation: Installation, webhook_id: int, busy: set[int]) -> None:
    """Stops at a failure, so that a receiver in trouble gets one request a second at most."""
    try:
        while (delivery := _claim(installation, webhook_id)) is not None:
            if delivery.status is DeliveryStatus.PENDING and not _send(installation, delivery):
                break
    except Exception:
        log.exception("a webhook could not be served", webhook_id=webhook_id)
    finally:
        busy.discard(webhook_id)


def _claim(installation: Installation, webhook_id: int) -> Delivery | None:
    """If this worker dies, the delivery is due again a little later."""
    with installation.writing() as ctx:
        due = select(Delivery).where(Delivery.webhook_id == webhook_id, _is_due()).order_by(Delivery.due_at)
        delivery = ctx.db.scalar(due.limit(1).with_for_update(skip_locked=True))
        if delivery and Audience(**delivery.audience).includes(ctx, delivery.webhook.user_id):
            delivery.due_at = now() + SENDING_TAKES_AT_MOST
        elif delivery:
            delivery.status, delivery.due_at = DeliveryStatus.WITHHELD, None
        return delivery


def _send(installation: Installation, delivery: Delivery) -> bool:
    attempt, began, retry_after = Attempt(at=now()), time.monotonic(), ""
    try:
        reply = fetch(
            delivery.webhook.url,
            allowed_hosts=installation.settings.allow_private_hosts,
            method="POST",
            headers={"Content-Type": "application/json", **signed_headers(delivery)},
            body=delivery.body.encode(),
            timeout=TIMEOUT_SECONDS,
            max_bytes=500,
            truncate=True,
            max_redirects=0,
        )
    except FetchFailed as failure:
        attempt.error = str(failure)
    else:
        attempt.status_code, attempt.response = reply.status, storable(reply.body.decode(errors="replace"))
        attempt.error = None if 200 <= reply.status < 300 else f"The receiver answered with status {reply.status}."
        retry_after = reply.headers.get("Retry-After", "")
    attempt.milliseconds = round((time.monotonic() - began) * 1000)
    with installation.writing() as ctx:
        # The webhook before its delivery, as when it is deleted.
        webhook = ctx.db.get(Webhook, delivery.webhook_id, with_for_update={"key_share": True})
        if webhook and (stored := ctx.db.get(Delivery, delivery.delivery_id, with_for_update=True)):
            _note(ctx, stored, attempt, int(retry_after) if re.fullmatch(r"[0-9]{1,9}", retry_after) else 0)
    return attempt.error is None


def _note(ctx: Context, delivery: Delivery, attempt: Attempt, retry_after: int) -> None:
    delivery.attempts = [*delivery.attempts, attempt.model_dump(mode="json")][-MOST_ATTEMPTS_LOGGED:]
    if attempt.error is None:
        delivery.status, delivery.due_at = DeliveryStatus.DELIVERED, None
        delivery.webhook.failure_reported = False
        return
    pause = PAUSES[min(delivery.failures, len(PAUSES) - 1)] * random.uniform(1, 1.2)
    delivery.status, delivery.failures = DeliveryStatus.PENDING, delivery.failures + 1
    delivery.due_at = now() + timedelta(seconds=max(pause, min(retry_after, PAUSES[-1])))
    patience = timedelta(hours=ctx.installation.configured(WebhookSettings).webhook_retry_hours)
    if attempt.status_code == GONE:
        delivery.webhook.enabled = False
        _tell_owner(ctx, delivery.webhook, "was switched off", "Its receiver answered with status 410, Gone.")
    elif now() - delivery.queued_at >= patience:
        delivery.status, delivery.due_at = DeliveryStatus.FAILED, None
        if not delivery.webhook.failure_reported:
            advice = f"POST /webhooks/{delivery.webhook_id}/redeliver sends all failed deliveries again."
            _tell_owner(ctx, delivery.webhook, "is failing", f"{attempt.error} {advice}")


def _tell_owner(ctx: Context, webhook: Webhook, state: str, reason: str) -> None:
    webhook.failure_reported = True
    subject = f"Your webhook {webhook.webhook_id} to {urlsplit(webhook.url).hostname} {state}"
    send_mail(ctx, [ctx.db.get_one(User, webhook.user_id).email], Mail(subject, [reason]))


def queue_again(ctx: Context, which: ColumnElement[bool]) -> int:
    again = update(Delivery).where(which)
    again = again.values(status=DeliveryStatus.PENDING, due_at=now(), queued_at=now(), failures=0)
    return len(ctx.db.scalars(again.returning(Delivery.delivery_id)).all())


@recurring("prune-webhook-deliveries", every=timedelta(days=1))
def prune_deliveries(installation: Installation) -> None:
    """Delete the webhook deliveries that ended and are older than WEBHOOK_KEEP_DAYS."""
    oldest = now() - timedelta(days=installation.configured(WebhookSettings).webhook_keep_days)
    with installation.writing() as ctx:
        ctx.db.execute(delete(Delivery).where(Delivery.due_at.is_(None), Delivery.queued_at < oldest))
