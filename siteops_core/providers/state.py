"""The SDK's `State`, kept in the database."""

import hashlib
from datetime import timedelta
from typing import Any

from pydantic_core import to_json
from sqlalchemy import delete, or_, select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.providers.models import DriverState


class StoredState:
    """Each value carries a digest of the credentials and address it was got with, and counts only for those."""

    def __init__(self, ctx: Context, connection: str, identity: object) -> None:
        self._ctx = ctx
        self._connection = connection
        self._digest = hashlib.sha256(to_json(identity)).hexdigest()

    def get(self, name: str) -> Any:
        is_fresh = or_(DriverState.expires_at.is_(None), DriverState.expires_at > now())
        wanted = select(DriverState.value).filter_by(connection=self._connection, name=name).where(is_fresh)
        stored = self._ctx.db.scalar(wanted)
        return stored["value"] if stored and stored["for"] == self._digest else None

    def set(self, name: str, value: Any, *, lasts: timedelta | None = None) -> None:
        fields = {
            "value": {"for": self._digest, "value": value},
            "expires_at": None if lasts is None else now() + lasts,
        }
        self._ctx.call_out()
        # In a transaction of its own, so that a new session is kept even if the request then fails.
        with self._ctx.installation.writing() as own:
            own.db.execute(
                delete(DriverState).filter_by(connection=self._connection).where(DriverState.expires_at < now())
            )
            insert = upsert(own.db, DriverState).values(connection=self._connection, name=name, **fields)
            own.db.execute(insert.on_conflict_do_update(index_elements=["connection", "name"], set_=fields))
