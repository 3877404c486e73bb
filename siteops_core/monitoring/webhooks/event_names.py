"""The events that there are. A webhook for a misspelt one would wait for ever."""

from fnmatch import fnmatchcase
from functools import cache

from siteops_core.base.known_fields import hint
from siteops_core.base.tables import Record
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.requests import entity_type

EVENTS = {
    "job": ("succeeded", "failed", "cancelled"),
    "rollout": ("planned", "started", "paused", "resumed", "halted", "completed", "cancelled", "reverted"),
    "alert": ("raised", "cleared"),
    "uptime": ("down", "up"),
    "certificate": ("expiring",),
    "webhook": ("test",),
}
ENTITY_TYPES = (
    "archive", "backups", "configuration", "dns_record", "email_forward", "file", "key", "mail", "newsletter",
    "payment_method", "provider", "request", "schedule", "security_patch", "threat", "update_hold",
)  # fmt: skip
"""Of the activity log, besides those that are named after a model."""


@cache
def event_names() -> list[str]:
    entities = {*ENTITY_TYPES, *(entity_type(each.class_) for each in Record.registry.mappers)}
    names = [f"{kind}.{ending}" for kind, endings in EVENTS.items() for ending in endings]
    return names + [f"activity.{entity}.{action}" for entity in sorted(entities) for action in Action]


def known_event(pattern: str) -> str:
    if not any(fnmatchcase(name, pattern) for name in event_names()):
        raise ValueError(f"{pattern} matches no event. {hint(pattern, event_names())}")
    return pattern
