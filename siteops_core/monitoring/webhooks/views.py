from typing import Any

from pydantic_core import from_json
from sqlalchemy import select
from sqlalchemy.orm import defer

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict
from siteops_core.base.schemas import Done
from siteops_core.base.web.endpoints import Trait, endpoint
from siteops_core.monitoring.webhooks import subscriptions
from siteops_core.monitoring.webhooks.audiences import Audience
from siteops_core.monitoring.webhooks.delivering import queue_again
from siteops_core.monitoring.webhooks.emitting import new_delivery
from siteops_core.monitoring.webhooks.models import Delivery, DeliveryStatus, Webhook
from siteops_core.monitoring.webhooks.schemas import (
    DeliveryQuery,
    DeliveryRecord,
    DeliveryWithPayload,
    NewWebhook,
    Requeued,
    WebhookChange,
    WebhookRecord,
    WebhookWithSecret,
)
from siteops_core.monitoring.webhooks.signatures import rotate_secret
from siteops_core.organization.activity.models import Action


def editable_webhook(webhook: Webhook) -> dict[str, Any]:
    return {name: getattr(webhook, name) for name in WebhookChange.model_fields}


@endpoint("GET", "/webhooks", needs=Right.LOGIN, traits=Trait.SECRET)
def list_webhooks(ctx: Context) -> list[WebhookRecord]:
    """Your webhooks."""
    own = select(Webhook).where(Webhook.user_id == ctx.caller.user_id).order_by(Webhook.webhook_id)
    return [WebhookRecord.model_validate(each) for each in ctx.db.scalars(own)]


@endpoint("POST", "/webhooks", needs=Right.LOGIN, traits=Trait.GRANTS)
def add_webhook(ctx: Context, body: NewWebhook) -> WebhookWithSecret:
    """Subscribe a URL to events."""
    return WebhookWithSecret.model_validate(subscriptions.subscribe(ctx, body))


@endpoint("GET", "/webhooks/{webhook_id}", needs=Right.LOGIN, versioned=editable_webhook, traits=Trait.SECRET)
def show_webhook(webhook: Webhook) -> WebhookRecord:
    """One of your webhooks."""
    return WebhookRecord.model_validate(webhook)


@endpoint("PUT", "/webhooks/{webhook_id}", needs=Right.LOGIN, versioned=editable_webhook, traits=Trait.GRANTS)
def change_webhook(ctx: Context, webhook: Webhook, body: WebhookChange) -> WebhookRecord:
    """Change a webhook. Omitted fields are kept."""
    subscriptions.change(ctx, ctx.locked(webhook), body)
    return WebhookRecord.model_validate(webhook)


@endpoint("DELETE", "/webhooks/{webhook_id}", needs=Right.LOGIN)
def delete_webhook(ctx: Context, webhook: Webhook) -> Done:
    """Delete a webhook with its deliveries."""
    ctx.db.delete(ctx.locked(webhook))
    ctx.db.flush()
    subscriptions.note(ctx, webhook, Action.DELETED, "Deleted")
    return Done()


@endpoint("POST", "/webhooks/{webhook_id}/rotate-secret", needs=Right.LOGIN)
def rotate_webhook_secret(ctx: Context, webhook: Webhook) -> WebhookWithSecret:
    """Make a new secret. For 24 hours deliveries are signed with the old one too."""
    rotate_secret(ctx.locked(webhook))
    subscriptions.note(ctx, webhook, Action.UPDATED, "Rotated the secret of")
    return WebhookWithSecret.model_validate(webhook)


@endpoint("POST", "/webhooks/{webhook_id}/test", needs=Right.LOGIN)
def send_test_event(ctx: Context, webhook: Webhook) -> DeliveryRecord:
    """Send a `webhook.test` event."""
    _require_enabled(webhook)
    data = {"webhook_id": webhook.webhook_id}
    owner = Audience(webhook.user_id, administrators=False)
    ctx.db.add(delivery := new_delivery(webhook.webhook_id, "webhook.test", data, owner))
    ctx.db.flush()
    return DeliveryRecord.model_validate(delivery)


@endpoint("GET", "/webhooks/{webhook_id}/deliveries", needs=Right.LOGIN)
def list_deliveries(ctx: Context, webhook: Webhook, query: DeliveryQuery) -> list[DeliveryRecord]:
    """The delivery log, newest first."""
    wanted = select(Delivery).options(defer(Delivery.body)).where(Delivery.webhook_id == webhook.webhook_id)
    if query.status:
        wanted = wanted.where(Delivery.status == query.status)
    if query.before:
        wanted = wanted.where(Delivery.delivery_id < query.before)
    newest = wanted.order_by(Delivery.delivery_id.desc()).limit(query.limit)
    return [DeliveryRecord.model_validate(each) for each in ctx.db.scalars(newest)]


@endpoint("GET", "/webhooks/{webhook_id}/deliveries/{delivery_id}", needs=Right.LOGIN, traits=Trait.SECRET)
def show_delivery(ctx: Context, delivery: Delivery) -> DeliveryWithPayload:
    """One delivery, with its payload."""
    shown = DeliveryWithPayload.model_validate(delivery)
    if Audience(**delivery.audience).includes(ctx, delivery.webhook.user_id):
        shown.payload = from_json(delivery.body)
    return shown


@endpoint("POST", "/webhooks/{webhook_id}/deliveries/{delivery_id}/redeliver", needs=Right.LOGIN)
def redeliver_one(ctx: Context, delivery: Delivery) -> Requeued:
    """Send one delivery again now, under the same `webhook-id`."""
    _require_enabled(delivery.webhook)
    return Requeued(queued=queue_again(ctx, Delivery.delivery_id == delivery.delivery_id))


@endpoint("POST", "/webhooks/{webhook_id}/redeliver", needs=Right.LOGIN)
def redeliver_undelivered(ctx: Context, webhook: Webhook) -> Requeued:
    """Send now every delivery that has failed or is waiting for its next try."""
    _require_enabled(webhook)
    undelivered = Delivery.status.in_([DeliveryStatus.FAILED, DeliveryStatus.PENDING])
    return Requeued(queued=queue_again(ctx, (Delivery.webhook_id == webhook.webhook_id) & undelivered))


def _require_enabled(webhook: Webhook) -> None:
    if not webhook.enabled:
        raise Conflict("The webhook is switched off. Set `enabled` to true first.")
