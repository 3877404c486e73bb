"""Adding and changing webhooks. Each belongs to one user, and nobody else sees it."""

import socket
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from sqlalchemy import func, select

from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict, Invalid, NotFound
from siteops_core.base.web.endpoints import Lookup, finder
from siteops_core.monitoring.webhooks.models import Delivery, Webhook
from siteops_core.monitoring.webhooks.schemas import NewWebhook, WebhookChange
from siteops_core.monitoring.webhooks.signatures import new_secret
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record
from siteops_core.sdk.addresses import AddressRefused, resolve_public

MOST_PER_USER = 20


@finder("webhook_id")
def find_webhook(ctx: Context, lookup: Lookup) -> Webhook:
    webhook = ctx.db.get(Webhook, lookup.id)
    if webhook is None or webhook.user_id != ctx.caller.user_id:
        raise NotFound(f"You have no webhook {lookup.id}.")
    return webhook


@finder("delivery_id")
def find_delivery(ctx: Context, lookup: Lookup) -> Delivery:
    delivery = ctx.db.get(Delivery, lookup.id)
    if delivery is None or delivery.webhook is not lookup.parent(Webhook):
        raise NotFound(f"The webhook has no delivery {lookup.id}.")
    return delivery


def subscribe(ctx: Context, new: NewWebhook) -> Webhook:
    _check_url(ctx, new.url)
    if (ctx.db.scalar(select(func.count()).where(Webhook.user_id == ctx.caller.user_id)) or 0) >= MOST_PER_USER:
        raise Conflict(f"You have {MOST_PER_USER} webhooks, which is the most. Delete one first.")
    webhook = Webhook(user_id=ctx.caller.user_id, secret=new_secret(), **new.model_dump())
    ctx.db.add(webhook)
    ctx.db.flush()
    note(ctx, webhook, Action.CREATED, "Added")
    return webhook


def change(ctx: Context, webhook: Webhook, changes: WebhookChange) -> None:
    if changes.url:
        _check_url(ctx, changes.url)
    for name, value in changes.model_dump(exclude_none=True).items():
        setattr(webhook, name, value)
    note(ctx, webhook, Action.UPDATED, "Changed")


def note(ctx: Context, webhook: Webhook, action: Action, verb: str) -> None:
    """Names only the host, since the rest of a receiver's URL is often its secret."""
    host = urlsplit(webhook.url).hostname or ""
    record(ctx, Subject("webhook", webhook.webhook_id, host), action, f"{verb} a webhook to {host}")


def _check_url(ctx: Context, url: str) -> None:
    """A name is judged at each delivery, because what it resolves to can change."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
    except ValueError:
        raise Invalid("url", "has no valid host and port") from None
    if parts.scheme not in ("http", "https") or not host or "@" in parts.netloc:
        raise Invalid("url", "must start with http:// or https:// and name a host, with no login in it")
    with suppress(ValueError, socket.gaierror):
        try:
            resolve_public(str(ip_address(host)), port or 80, ctx.settings.allow_private_hosts)
        except AddressRefused as refusal:
            raise Invalid("url", str(refusal)) from None
