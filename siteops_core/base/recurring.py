"""Declares work that workers do by the clock."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import timedelta

import structlog

from siteops_core.base.context import Context
from siteops_core.base.declarations import Function, declare
from siteops_core.base.installation import Installation

log = structlog.get_logger()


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
    """Run `function(installation)` often and in every worker. For work on rows that fall due, use `deferred`."""
    return lambda function: declare(function, function, Chore(every, function))


def for_each(installation: Installation, step: Callable[[Context, int], None], ids: Iterable[int]) -> list[Exception]:
    """Each id gets a context that may call out. One that fails does not stop the others."""
    failures = []
    for each in ids:
        try:
            with installation.calling_out() as ctx:
                step(ctx, each)
        except Exception as failure:
            log.exception("a step of a recurring task failed", step=step.__name__, id=each)
            failures.append(failure)
    return failures
