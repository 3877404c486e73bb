"""Sends what is due. Each webhook has a thread to itself, so a receiver that hangs delays no other."""

import re
import time
from datetime import timedelta
from urllib.parse import urlsplit

from pydantic import Field
from sqlalchemy import ColumnElement, delete, select, update

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.deferring import PAUSES, deferred, retry_at
from siteops_core.base.fetching import FetchFailed, fetch
from siteops_core.base.installation import Installation
from siteops_core.base.leases import Lease
from siteops_core.base.mail import Mail, send_mail
from siteops_core.base.recurring import recurring
from siteops_core.base.settings import SettingsGroup
from siteops_core.base.text import storable
from siteops_core.monitoring.webhooks.audiences import Audience
from siteops_core.monitoring.webhooks.models import Delivery, DeliveryStatus, Webhook
from siteops_core.monitoring.webhooks.schemas import Attempt
from siteops_core.monitoring.webhooks.signatures import signed_headers
from siteops_core.organization.users.models import User

TIMEOUT_SECONDS = 15
MOST_ATTEMPTS_LOGGED = 20
SECONDS_AFTER_FAILURE = 1
GONE = 410


class WebhookSettings(SettingsGroup):
    """Webhooks"""

    webhook_retry_hours: float = Field(default=72, ge=0, le=8760)
    """How long a delivery is tried before it counts as failed."""
    webhook_keep_days: int = Field(default=30, ge=1, le=36_500)
    """How long a delivery stays in the log, from where it can be sent again."""


@deferred("webhook", Delivery.due_at, by=Delivery.webhook_id, where=Delivery.webhook.has(Webhook.enabled))
def deliver_webhooks(lease: Lease, webhook_id: int) -> None:
    """Pauses after a failure, so that a receiver in trouble gets one request a second at most."""
    due = select(Delivery).join(Webhook).where(Webhook.webhook_id == webhook_id, Webhook.enabled)
    while not lease.lost.is_set():
        with lease.installation.writing() as ctx:
            delivery = ctx.db.scalar(due.where(Delivery.due_at <= now()).order_by(Delivery.due_at).limit(1))
            if delivery is None:
                return
            if not Audience(**delivery.audience).includes(ctx, delivery.webhook.user_id):
                delivery.status, delivery.due_at = DeliveryStatus.WITHHELD, None
                continue
        if not _send(lease.installation, delivery):
            time.sleep(SECONDS_AFTER_FAILURE)
            return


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
    delivery.due_at = max(retry_at(delivery.failures), now() + timedelta(seconds=min(retry_after, PAUSES[-1])))
    delivery.status, delivery.failures = DeliveryStatus.PENDING, delivery.failures + 1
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
