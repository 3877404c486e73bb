"""`functools.cached_property` for work that waits.

In Python 3.11 all instances share that one's lock, so one slow vendor or site would hold up every other.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class remembered(Generic[Value]):
    """A property that is worked out at its first use, and then kept by the instance."""

    def __init__(self, work_out: Callable[[Any], Value]) -> None:
        self._work_out = work_out
        self.__doc__ = work_out.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        value: Value = vars(instance).setdefault(self._work_out.__name__, self._work_out(instance))
        return value
