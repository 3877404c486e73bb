"""Counts that a process keeps in memory and adds to the database now and then, so that they cover every machine."""

import threading
import time
from collections import defaultdict

import structlog
from pydantic_core import to_json
from sqlalchemy import Double
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.database import upsert
from siteops_core.base.installation import Installation
from siteops_core.base.tables import Record

log = structlog.get_logger()
SAVE_SECONDS = 10


class Total(Record):
    __tablename__ = "totals"

    name: Mapped[str] = mapped_column(primary_key=True)
    labels: Mapped[str] = mapped_column(primary_key=True)
    """A JSON object."""
    value: Mapped[float] = mapped_column(Double)


class Counts:
    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self._unsaved: dict[tuple[str, tuple[tuple[str, str], ...]], float] = defaultdict(float)
        self._lock = threading.Lock()

    def add(self, name: str, amount: float = 1, /, **labels: str) -> None:
        """A label's values must be few, and never a client's own words."""
        with self._lock:
            self._unsaved[name, tuple(labels.items())] += amount

    def save(self) -> None:
        with self._lock:
            unsaved, self._unsaved = self._unsaved, defaultdict(float)
        rows = [
            {"name": name, "labels": to_json(dict(labels)).decode(), "value": value}
            for (name, labels), value in sorted(unsaved.items())
        ]
        if rows:
            with self._installation.writing() as ctx:
                insert = upsert(ctx.db, Total)
                summed = {"value": Total.value + insert.excluded.value}
                ctx.db.execute(insert.on_conflict_do_update(index_elements=["name", "labels"], set_=summed), rows)

    def keep_saving(self) -> None:
        def repeat() -> None:
            while True:
                time.sleep(SAVE_SECONDS)
                try:
                    self.save()
                except Exception:
                    log.exception("some counts were lost")

        threading.Thread(target=repeat, name="counts", daemon=True).start()
