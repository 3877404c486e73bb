"""Declares work that workers do by the clock."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from siteops_core.base.declarations import Function, declare
from siteops_core.base.installation import Installation


@dataclass(frozen=True)
class RecurringTask:
    name: str
    every: timedelta
    run: Callable[[Installation], object]


@dataclass(frozen=True)
class Chore:
    every: timedelta
    run: Callable[[Installation], object]


def recurring(name: str, *, every: timedelta) -> Callable[[Function], Function]:
    """Run `function(installation)` once in each period, however many workers there are, and never twice at a time."""
    return lambda function: declare(function, name, RecurringTask(name, every, function))


def chore(*, every: timedelta) -> Callable[[Function], Function]:
    """Run `function(installation)` often and in every worker: for emptying a table whose rows it claims one by one."""
    return lambda function: declare(function, function, Chore(every, function))
