"""The huey queues. A message names a row, so losing or repeating one does no harm."""

import os
import selectors
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from datetime import datetime
from functools import partial
from typing import Any

from huey import PostgresHuey, SqliteHuey
from huey.exceptions import HueyException
from huey.registry import Message
from huey.serializer import Serializer
from pydantic_core import from_json, to_json
from sqlalchemy import inspect

from siteops_core.base.clock import now
from siteops_core.base.database import Database
from siteops_core.base.installation import Installation
from siteops_core.base.migrating import schema_lock

WAIT_SECONDS = 0.25


class _Json(Serializer):  # type: ignore[misc]
    """In place of pickle, which would run whatever the queue's table held."""

    def _serialize(self, message: Any) -> bytes:
        return to_json(list(message))

    def _deserialize(self, data: bytes) -> Any:
        return Message(*from_json(bytes(data)))


class Queue:
    """Its one huey task calls `work` with the message's values. A process that only sends gives none."""

    def __init__(self, database: Database, name: str, work: Callable[..., object] = lambda *_: None) -> None:
        options = {"name": name, "results": False, "serializer": _Json(), "create_tables": False}
        self._open, self._bell = ExitStack(), None
        if database.is_sqlite:
            self._huey = SqliteHuey(filename=database.url.database, timeout=database.busy_seconds, **options)
            self._huey.storage.sql("PRAGMA synchronous = NORMAL")
            # SQLite cannot notify as PostgreSQL does, so a sender wakes the consumers through a named pipe.
            with suppress(FileExistsError):
                os.mkfifo(f"{database.url.database}-{name}.pipe", 0o600)
            self._bell = os.open(f"{database.url.database}-{name}.pipe", os.O_RDWR | os.O_NONBLOCK)
            self._open.callback(os.close, self._bell)
            self._ringing = selectors.PollSelector()
            self._ringing.register(self._bell, selectors.EVENT_READ)
        else:
            dsn = database.url.set(drivername="postgresql").render_as_string(hide_password=False)
            self._huey = PostgresHuey(dsn=dsn, read_timeout=WAIT_SECONDS, **options)
        self._open.callback(self._huey.storage.close)

        def perform(*values: object) -> None:
            work(*values)

        self._task = self._huey.task()(perform)
        if not inspect(database.engine).has_table("counter" if database.is_sqlite else "huey_counter"):
            with schema_lock(database) as connection:
                for statement in self._huey.storage.ddl:
                    connection.exec_driver_sql(statement)

    def put(self, *values: object, priority: int = 0, at: datetime | None = None) -> None:
        task = self._task.s(*values, priority=priority)
        if at and at > now():
            self._huey.storage.add_to_schedule(self._huey.serialize_task(task), at)
            return
        self._huey.enqueue(task)
        if self._bell is not None:
            with suppress(BlockingIOError):
                os.write(self._bell, b".")

    def put_what_is_due(self) -> None:
        if self._huey.scheduled_count():
            for task in self._huey.read_schedule(now()):
                self.put(*task.args)

    def take(self) -> Callable[[], object] | None:
        """Waits briefly for one."""
        with suppress(HueyException):  # A message that this version cannot read is sent again from its row.
            if task := self._huey.dequeue():
                return partial(task.execute)
        if self._bell is not None and self._ringing.select(WAIT_SECONDS):
            with suppress(BlockingIOError):
                os.read(self._bell, 65536)
        return None

    def has_waiting(self, *, above: int) -> bool:
        """Whether the next message has a higher priority than this."""
        first = map(self._huey.serializer.deserialize, self._huey.storage.enqueued_items(limit=1))
        return any((each.priority or 0) > above for each in first)

    def waiting(self) -> set[tuple[Any, ...]]:
        """The values of each message that no consumer has taken."""
        return {tuple(self._huey.serializer.deserialize(each).args) for each in self._huey.storage.enqueued_items()}

    def close(self) -> None:
        self._open.close()


class Queues:
    """The senders of this process."""

    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self._open: dict[str, Queue] = {}
        self._lock = threading.Lock()

    def get(self, name: str) -> Queue:
        with self._lock:
            if name not in self._open:
                self._open[name] = queue = Queue(self._installation.database, name)
                self._installation.on_close.callback(queue.close)
            return self._open[name]
