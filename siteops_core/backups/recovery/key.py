"""The one password that opens every repository, SiteOps's own included."""

from datetime import datetime

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.base.secrets import random_token
from siteops_core.base.stored_values import StoredValue, store_value, stored_value
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record

NAME = "recovery_key"
_EXPORTED_AT = "recovery_key_exported_at"


def recovery_key(ctx: Context) -> str:
    """It is made when first needed, and never changes."""
    if stored_value(ctx, NAME) is None:
        ctx.db.execute(upsert(ctx.db, StoredValue).values(name=NAME, value=random_token(43)).on_conflict_do_nothing())
    return str(stored_value(ctx, NAME))


def note_export(ctx: Context) -> None:
    store_value(ctx, _EXPORTED_AT, now().isoformat())
    record(ctx, Subject("backups", None, "Recovery key"), Action.VIEWED, "Exported the recovery key")


def exported_at(ctx: Context) -> datetime | None:
    return datetime.fromisoformat(moment) if (moment := stored_value(ctx, _EXPORTED_AT)) else None
