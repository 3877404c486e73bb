"""The one way to hold something against other threads, processes and machines, until the holder lets go or dies."""

import fcntl
import threading
import time
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Self

import structlog
from pydantic import Field
from sqlalchemy import ColumnElement, SQLColumnExpression, String, cast, delete, exists, select, update
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.base.installation import Installation
from siteops_core.base.secrets import random_token
from siteops_core.base.settings import SettingsGroup
from siteops_core.base.tables import Record

log = structlog.get_logger()
LONGEST_SILENCE = timedelta(minutes=10)
"""After this, even a holder that is known to be alive counts as hung."""


class LeaseSettings(SettingsGroup):
    """Leases"""

    lease_seconds: float = Field(default=20, ge=1)
    """How long a worker may be silent, if it has died or is on another machine, before others take over its work."""


class LeaseRow(Record):
    __tablename__ = "leases"

    name: Mapped[str] = mapped_column(primary_key=True)
    holder: Mapped[str]
    process: Mapped[str]
    expires_at: Mapped[datetime]


def is_leased(kind: str, key: SQLColumnExpression[object]) -> ColumnElement[bool]:
    return exists().where(LeaseRow.name == f"{kind}:" + cast(key, String))


class Lease:
    """From `take` until the end of its `with` block, it is renewed in the background."""

    def __init__(self, installation: Installation, kind: str, key: object) -> None:
        self.installation = installation
        self.name = f"{kind}:{key}"
        self.holder = random_token(16)
        self.lost = threading.Event()
        self._keeper = installation.part(Keeper)
        self._ours = (LeaseRow.name == self.name) & (LeaseRow.holder == self.holder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._keeper.held.pop(self.holder, None):
            with self.installation.writing() as ctx:
                self.release(ctx)

    def take(self, ctx: Context) -> bool:
        """It counts once `ctx` commits."""
        values = {"holder": self.holder, "process": self._keeper.process, "expires_at": now() + self._keeper.term}
        insert = upsert(ctx.db, LeaseRow).values(name=self.name, **values)
        is_hung = LeaseRow.expires_at < now() - LONGEST_SILENCE
        taking = insert.on_conflict_do_update(index_elements=["name"], set_=values, where=is_hung)
        if ctx.db.scalar(taking.returning(LeaseRow.name)) is None:
            return False
        ctx.after_commit(lambda: self._keeper.held.setdefault(self.holder, self))
        return True

    def take_now(self) -> bool:
        with self.installation.writing() as ctx:
            return self.take(ctx)

    def is_held(self, ctx: Context) -> bool:
        """If so, it stays ours until `ctx` commits."""
        ctx.take_write_lock()
        return ctx.db.scalar(select(LeaseRow.name).where(self._ours).with_for_update()) is not None

    def release(self, ctx: Context) -> None:
        ctx.db.execute(delete(LeaseRow).where(self._ours))
        ctx.after_commit(lambda: self._keeper.held.pop(self.holder, None))


class Keeper:
    """Renews all leases of this process. Its locked file shows the others on this machine that it is alive."""

    def __init__(self, installation: Installation) -> None:
        self.term = timedelta(seconds=installation.configured(LeaseSettings).lease_seconds)
        self.process = random_token(16)
        self.held: dict[str, Lease] = {}
        self._installation = installation
        self._folder = installation.settings.data_dir / "processes"
        self._in_touch_since = self._looked_at = time.monotonic()
        self._folder.mkdir(exist_ok=True)
        for file in self._folder.iterdir():
            with suppress(FileNotFoundError):
                if file.stat().st_mtime < time.time() - LONGEST_SILENCE.total_seconds() and not _is_locked(file):
                    file.unlink()
        fcntl.flock(installation.on_close.enter_context((self._folder / self.process).open("w")), fcntl.LOCK_EX)
        installation.on_close.callback((closed := threading.Event()).set)
        threading.Thread(target=self._keep_renewing, args=(closed,), name="leases", daemon=True).start()

    def _keep_renewing(self, closed: threading.Event) -> None:
        while not closed.wait(self.term.total_seconds() / 4):
            try:
                self.renew()
            except Exception:
                log.exception("leases could not be renewed")

    def renew(self) -> None:
        if not (held := self.held.copy()):
            return
        with self._installation.writing() as ctx:
            ours = update(LeaseRow).where(LeaseRow.holder.in_(held)).values(expires_at=now() + self.term)
            renewed = set(ctx.db.scalars(ours.returning(LeaseRow.holder)))
        for holder in held.keys() - renewed:
            held[holder].lost.set()

    def free_the_dead(self) -> None:
        """Call it each second. Whatever kept us from the database kept the holders too, so they get time to renew."""
        with self._installation.reading() as ctx:
            expired = ctx.db.scalars(select(LeaseRow).where(LeaseRow.expires_at < now())).all()
        moment, grace = time.monotonic(), self.term.total_seconds() / 2
        if moment - self._looked_at > max(grace / 2, 3):
            self._in_touch_since = moment
        self._looked_at = moment
        for row in expired:
            is_ours = row.process == self.process
            is_alive = row.holder in self.held if is_ours else _is_locked(self._folder / row.process)
            if row.expires_at < now() - LONGEST_SILENCE or not (is_alive or moment - self._in_touch_since < grace):
                with self._installation.writing() as ctx:
                    ctx.db.execute(delete(LeaseRow).filter_by(name=row.name, expires_at=row.expires_at))


def _is_locked(path: Path) -> bool:
    try:
        with path.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
