from typing import Annotated, Any

from pydantic import AfterValidator, Field, StringConstraints

from siteops_core.base.patterns import matching
from siteops_core.base.schemas import BlankIsNone, Input, Line, OptionalId, Reply, TimeText
from siteops_core.monitoring.webhooks.event_names import known_event
from siteops_core.monitoring.webhooks.models import DeliveryStatus

Url = Annotated[
    str,
    StringConstraints(strip_whitespace=True, max_length=2000),
    matching(r"^[^\x00-\x1f\x7f]+$", "must be a URL on one line"),
]
EventPattern = Annotated[
    str,
    StringConstraints(max_length=100),
    matching(
        r"^(\*|[a-z_]+(\.([a-z0-9_]+|\*)){1,3})$", "must be an event such as job.failed, or a pattern such as job.*"
    ),
    AfterValidator(known_event),
]
Events = Annotated[list[EventPattern], Field(min_length=1, max_length=50)]


class NewWebhook(Input):
    url: Url
    events: Events = ["*"]
    """Event types, in which `*` stands for anything: `job.failed`, `activity.site.*`."""
    description: Line = ""
    enabled: bool = True


class WebhookChange(Input):
    url: Url | None = None
    events: Events | None = None
    description: Line | None = None
    enabled: bool | None = None


class WebhookRecord(Reply):
    webhook_id: int
    url: str
    events: list[str]
    description: str
    enabled: bool
    created_at: TimeText


class WebhookWithSecret(WebhookRecord):
    secret: str
    """Shown only in this reply."""


class DeliveryQuery(Input):
    status: Annotated[DeliveryStatus | None, BlankIsNone] = None
    before: OptionalId = None
    """Only deliveries with a lower id, for reading on from the last one."""
    limit: Annotated[int, Field(ge=1, le=1000)] = 100


class Attempt(Reply):
    at: TimeText
    status_code: int | None = None
    error: str | None = None
    response: str = ""
    """The first 500 bytes."""
    milliseconds: int = 0


class DeliveryRecord(Reply):
    delivery_id: int
    message_id: str
    event: str
    status: DeliveryStatus
    due_at: TimeText | None
    attempts: list[Attempt]
    """The last 20."""
    created_at: TimeText


class DeliveryWithPayload(DeliveryRecord):
    payload: dict[str, Any] | None = None
    """Null once you may no longer see the event."""


class Requeued(Reply):
    queued: int
