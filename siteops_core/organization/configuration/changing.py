"""Changing the configuration and the global defaults."""

from typing import Any

from pydantic import ValidationError
from sqlalchemy import select

from siteops_core.base.changes import difference
from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.base.errors import Invalid, invalid_input
from siteops_core.base.schemas import merged
from siteops_core.base.stored_values import StoredValue, store_value, stored_value
from siteops_core.organization.accounts.defaults import Defaults
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record
from siteops_core.organization.configuration.keyring import make_main
from siteops_core.organization.configuration.models import SshKey
from siteops_core.organization.configuration.reading import configuration, global_defaults
from siteops_core.organization.configuration.schemas import Configuration

DERIVED = {"dns_introduction_html", "default_key"}


def editable_configuration(ctx: Context) -> dict[str, Any]:
    return configuration(ctx).model_dump(mode="json")


def editable_defaults(ctx: Context) -> dict[str, Any]:
    return global_defaults(ctx).model_dump(mode="json")


def merge_configuration(ctx: Context, changes: dict[str, Any]) -> None:
    ctx.db.execute(upsert(ctx.db, StoredValue).values(name="configuration", value={}).on_conflict_do_nothing())
    stored = ctx.db.scalar(select(StoredValue.value).where(StoredValue.name == "configuration").with_for_update())
    try:
        replace_configuration(ctx, Configuration.model_validate(merged(stored or {}, changes)))
    except ValidationError as error:
        raise invalid_input(error) from None


def replace_configuration(ctx: Context, new: Configuration) -> None:
    if chosen := (new.model_extra or {}).get("default_key"):
        key = next((key for key in ctx.db.scalars(select(SshKey)) if str(key.key_id) == str(chosen)), None)
        if key is None:
            raise Invalid("default_key", "is not the id of an SSH key")
        if not key.main:
            make_main(ctx, key)
    stored = new.model_dump(mode="json", exclude=DERIVED, exclude_unset=True)
    _store(ctx, "configuration", stored, "Changed the configuration")


def change_defaults(ctx: Context, new: Defaults) -> None:
    _store(ctx, "defaults", new.over(editable_defaults(ctx)), "Changed the defaults for new sites")


def _store(ctx: Context, name: str, value: dict[str, Any], said: str) -> None:
    changed = difference(stored_value(ctx, name) or {}, value)
    store_value(ctx, name, value)
    record(ctx, Subject("configuration", None, name.capitalize()), Action.UPDATED, said, **changed)
