"""What a driver remembers between calls, such as a session or a token that expires."""

import time
from datetime import timedelta
from typing import Any, Protocol


class State(Protocol):
    """JSON values of one connection. SiteOps keeps them encrypted, and forgets them when the credentials change."""

    def get(self, name: str) -> Any:
        """The value, or None if there is none or it has expired."""

    def set(self, name: str, value: Any, *, lasts: timedelta | None = None) -> None:
        """Keep a value, for every process. None forgets it."""


class MemoryState:
    """The `State` of a driver made outside SiteOps, as in a test."""

    def __init__(self) -> None:
        self._values: dict[str, tuple[Any, float]] = {}

    def get(self, name: str) -> Any:
        value, expires = self._values.get(name, (None, 0.0))
        return value if time.monotonic() < expires else None

    def set(self, name: str, value: Any, *, lasts: timedelta | None = None) -> None:
        self._values[name] = value, float("inf") if lasts is None else time.monotonic() + lasts.total_seconds()
