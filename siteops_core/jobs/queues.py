"""The huey queues. They carry task ids and nothing else, so losing or repeating a message does no harm."""

import threading
from collections.abc import Iterable
from typing import Any

from huey import PostgresHuey, SqliteHuey
from huey.registry import Message
from huey.serializer import Serializer
from pydantic_core import from_json, to_json
from sqlalchemy import inspect

from siteops_core.base.context import Context
from siteops_core.base.database import BUSY_SECONDS, Database
from siteops_core.base.installation import Installation
from siteops_core.base.migrating import schema_lock
from siteops_core.jobs.models import Lane, Task

POLL_SECONDS = {Lane.LOOKUP: 0.01, Lane.COMMAND: 0.01, Lane.BACKGROUND: 0.1}


class _Json(Serializer):  # type: ignore[misc]
    """In place of pickle, which would run whatever the queue's table held."""

    def _serialize(self, message: Any) -> bytes:
        return to_json(list(message))

    def _deserialize(self, data: bytes) -> Any:
        return Message(*from_json(bytes(data)))


def run_task(task_id: int) -> int:
    return task_id


class Queue:
    def __init__(self, database: Database, name: str, lane: Lane) -> None:
        options = {"name": f"{name}.{lane}", "results": False, "serializer": _Json(), "create_tables": False}
        if database.is_sqlite:
            self._huey = SqliteHuey(filename=database.url.database, timeout=BUSY_SECONDS, **options)
            self._huey.storage.sql("PRAGMA synchronous = NORMAL")
        else:
            dsn = database.url.set(drivername="postgresql").render_as_string(hide_password=False)
            self._huey = PostgresHuey(dsn=dsn, read_timeout=0.25, **options)
        self._message = self._huey.task(name="task")(run_task)
        self._pause = POLL_SECONDS[lane] if database.is_sqlite else 0
        self._nudged = threading.Event()
        if not inspect(database.engine).has_table("counter" if database.is_sqlite else "huey_counter"):
            with schema_lock(database) as connection:
                for statement in self._huey.storage.ddl:
                    connection.exec_driver_sql(statement)

    def put(self, task_id: int, priority: int) -> None:
        self._message(task_id, priority=priority)
        self._nudged.set()

    def take(self) -> int | None:
        """Waits only briefly for one: PostgreSQL notifies, and SQLite is polled with no back-off."""
        self._nudged.clear()
        if message := self._huey.dequeue():
            return int(message.execute())
        self._nudged.wait(self._pause)
        return None

    def is_empty(self) -> bool:
        return not self._huey.pending_count()

    def close(self) -> None:
        self._huey.storage.close()


class Queues:
    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self._open: dict[tuple[str, Lane], Queue] = {}
        self._lock = threading.Lock()

    def get(self, name: str, lane: Lane) -> Queue:
        with self._lock:
            if (name, lane) not in self._open:
                self._open[name, lane] = queue = Queue(self._installation.database, name, lane)
                self._installation.on_close.callback(queue.close)
            return self._open[name, lane]


def enqueue(ctx: Context, tasks: Iterable[Task]) -> None:
    """Once the transaction has committed. If this process dies first, a worker finds the tasks all the same."""
    messages = sorted((task.task_id, task.priority, task.queue, task.lane) for task in tasks)

    def put_all() -> None:
        for task_id, priority, queue, lane in messages:
            ctx.installation.part(Queues).get(queue, lane).put(task_id, priority)

    ctx.after_commit(put_all)
