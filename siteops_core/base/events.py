"""Events, by which a lower feature lets higher ones react without importing them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from siteops_core.base.declarations import Function, declare, input_type


@dataclass(frozen=True)
class Subscriber:
    event: type
    handle: Callable[..., Any]


def subscriber(function: Function) -> Function:
    """Call `function(ctx, event)`, in the publisher's transaction, for each event of its second parameter's type."""
    return declare(function, function, Subscriber(input_type(function), function))
