"""Secrets and signatures, as Standard Webhooks specifies them."""

import base64
import hmac
import secrets
from datetime import timedelta

from siteops_core.base.clock import as_unix, now
from siteops_core.monitoring.webhooks.models import Delivery, Webhook

PREFIX = "whsec_"
OLD_SECRET_LASTS = timedelta(hours=24)


def new_secret() -> str:
    return PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def rotate_secret(webhook: Webhook) -> None:
    webhook.old_secret, webhook.old_secret_until = webhook.secret, now() + OLD_SECRET_LASTS
    webhook.secret = new_secret()


def signed_headers(delivery: Delivery) -> dict[str, str]:
    webhook, timestamp = delivery.webhook, as_unix(now())
    keys = [webhook.secret]
    if webhook.old_secret_until and now() < webhook.old_secret_until:
        keys.append(webhook.old_secret)
    content = f"{delivery.message_id}.{timestamp}.{delivery.body}".encode()
    digests = (hmac.digest(base64.b64decode(key.removeprefix(PREFIX)), content, "sha256") for key in keys)
    return {
        "webhook-id": delivery.message_id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": " ".join(f"v1,{base64.b64encode(digest).decode()}" for digest in digests),
    }
