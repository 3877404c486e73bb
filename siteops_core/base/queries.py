"""Calls from a lower area to a higher one, which it may not import."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from siteops_core.base.context import Context
from siteops_core.base.declarations import declare

Given = ParamSpec("Given")
Result = TypeVar("Result")


@dataclass(frozen=True)
class _Answer:
    function: Callable[..., Any]


class Query(Generic[Given, Result]):
    """The lower area declares its type and calls it. Exactly one function answers it, or the call fails."""

    def __call__(self, ctx: Context, /, *given: Given.args, **named: Given.kwargs) -> Result:
        if (answer := ctx.installation.declared.find(_Answer, self)) is None:
            raise NotImplementedError("No function answers this query.")
        result: Result = answer.function(ctx, *given, **named)
        return result

    def answer(
        self, function: Callable[Concatenate[Context, Given], Result]
    ) -> Callable[Concatenate[Context, Given], Result]:
        return declare(function, self, _Answer(function))
