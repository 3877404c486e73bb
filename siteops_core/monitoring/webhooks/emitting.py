"""Turns an event into deliveries, in the transaction in which it happened."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from fnmatch import fnmatchcase

from pydantic_core import to_json
from sqlalchemy import select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.secrets import random_token
from siteops_core.monitoring.webhooks.audiences import Audience
from siteops_core.monitoring.webhooks.models import Delivery, Webhook


@dataclass(frozen=True)
class Emitted:
    name: str
    data: Mapping[str, object]


def emit(ctx: Context, event: str, data: Mapping[str, object], audience: Audience) -> None:
    """Send an event such as `rollout.halted`. `data` may hold no secret."""
    ctx.publish(Emitted(event, data))
    if subscribers := subscribers_to(ctx, event):
        queue_for(ctx, subscribers, event, data, audience)


def subscribers_to(ctx: Context, event: str) -> dict[int, int]:
    """The owner of each webhook that wants the event."""
    # One request may record hundreds of entries. It reads the subscriptions once, and its inserts stay batched.
    transaction, rows = ctx.db.info.get(__name__, (None, []))
    if transaction is None or transaction is not ctx.db.get_transaction():
        with ctx.db.no_autoflush:
            enabled = select(Webhook.webhook_id, Webhook.user_id, Webhook.events).where(Webhook.enabled)
            rows = ctx.db.execute(enabled).all()
        ctx.db.info[__name__] = ctx.db.get_transaction(), rows
    return {own_id: owner for own_id, owner, wanted in rows if any(fnmatchcase(event, each) for each in wanted)}


def queue_for(
    ctx: Context, subscribers: Mapping[int, int], event: str, data: Mapping[str, object], audience: Audience
) -> None:
    candidates = audience.candidates(ctx).intersection(subscribers.values())
    owners = {owner for owner in candidates if audience.includes(ctx, owner)}
    chosen = Webhook.webhook_id.in_([own_id for own_id, owner in subscribers.items() if owner in owners])
    # The lock keeps a webhook that is being deleted from failing the change that the event tells of.
    still_there = select(Webhook.webhook_id).where(chosen).with_for_update(read=True, key_share=True)
    ctx.db.add_all([new_delivery(own_id, event, data, audience) for own_id in ctx.db.scalars(still_there)])


def new_delivery(webhook_id: int, event: str, data: Mapping[str, object], audience: Audience) -> Delivery:
    return Delivery(
        webhook_id=webhook_id,
        message_id=f"msg_{random_token(27)}",
        event=event,
        due_at=now(),
        audience=asdict(audience),
        body=to_json({"type": event, "timestamp": now(), "data": data}).decode(),
    )
