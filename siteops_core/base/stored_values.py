"""Single values that belong to the whole installation, kept encrypted in the database."""

from typing import Any

from cryptography.fernet import InvalidToken
from sqlalchemy import bindparam, select
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.base.errors import SetupError
from siteops_core.base.secrets import random_token
from siteops_core.base.tables import EncryptedJson, Record

GENERATED = ("cli_token", "signing_key")


class StoredValue(Record):
    __tablename__ = "stored_values"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[Any] = mapped_column(EncryptedJson)


_NAMED = select(StoredValue.value).where(StoredValue.name == bindparam("name"))


def stored_value(ctx: Context, name: str) -> Any:
    return ctx.db.connection().scalar(_NAMED, {"name": name})


def store_value(ctx: Context, name: str, value: object) -> None:
    insert = upsert(ctx.db, StoredValue).values(name=name, value=value)
    ctx.db.execute(insert.on_conflict_do_update(index_elements=["name"], set_={"value": insert.excluded.value}))


def generate_missing_secrets(ctx: Context) -> None:
    """Reading them also proves the key, so that a process with the wrong one stops before it stores anything."""
    try:
        missing = [name for name in GENERATED if stored_value(ctx, name) is None]
    except InvalidToken:
        raise SetupError(
            "The secret key does not open this database. Set SITEOPS_SECRET_KEY to the key that it was written with, "
            "or put that installation's secret.key into the data folder."
        ) from None
    for name in missing:
        ctx.db.execute(upsert(ctx.db, StoredValue).values(name=name, value=random_token(64)).on_conflict_do_nothing())


def internal_url(ctx: Context) -> str:
    return ctx.settings.internal_url or stored_value(ctx, "listen_url") or public_url(ctx)


def public_url(ctx: Context) -> str:
    """Never taken from a request's Host header, which a stranger could use to forge a mailed link."""
    return ctx.settings.public_url or stored_value(ctx, "listen_url") or "http://127.0.0.1:8000"


def api_url(ctx: Context, path: str = "") -> str:
    return f"{public_url(ctx)}{ctx.settings.api_root}{path}"
