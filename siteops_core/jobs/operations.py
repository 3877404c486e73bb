"""Declares operations: the things that a worker can do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar, get_type_hints

from pydantic import TypeAdapter

from siteops_core.base.declarations import declare, input_type
from siteops_core.jobs.models import Lane
from siteops_core.jobs.work import Work

Arguments = TypeVar("Arguments")
Result = TypeVar("Result")

CHANGING = "changing"
"""The lock of every operation that changes an environment."""


@dataclass(eq=False)
class Operation(Generic[Arguments, Result]):
    name: str
    function: Callable[[Work, Arguments], Result]
    lane: Lane
    locks: Sequence[str]
    repeatable: bool
    reports: bool = False

    def __call__(self, work: Work, arguments: Arguments) -> Result:
        """Run it as a step of another operation, under that one's locks."""
        return self.function(work, arguments)

    @cached_property
    def arguments(self) -> TypeAdapter[Arguments]:
        return TypeAdapter(input_type(self.function))

    @cached_property
    def result(self) -> TypeAdapter[Result]:
        return TypeAdapter(get_type_hints(self.function, include_extras=True)["return"])


def operation(
    name: str,
    *,
    lane: Lane = Lane.BACKGROUND,
    locks: Sequence[str] = (CHANGING,),
    repeatable: bool = False,
    reports: bool = False,
) -> Callable[[Callable[[Work, Arguments], Result]], Operation[Arguments, Result]]:
    """Declare `function(work, arguments) -> result`. Both types are stored as JSON; either may be None.

    Operations that share a name in `locks` never run on one environment at the same time. One that is `repeatable`
    starts again when its worker dies; any other ends as interrupted. The result of one that `reports` is shown with
    its job.
    """

    def decorate(function: Callable[[Work, Arguments], Result]) -> Operation[Arguments, Result]:
        declare(function, name, declared := Operation(name, function, lane, locks, repeatable, reports))
        return declared

    return decorate


AnyOperation = Operation[Any, Any]
