"""Declares what `siteops doctor` looks at."""

from collections.abc import Callable
from dataclasses import dataclass

from siteops_core.base.declarations import Function, declare
from siteops_core.base.installation import Installation


class Unwell(Exception):
    """What is wrong, and how to mend it."""


class Lacking(Exception):
    """What works as it is set up, but is not to be relied on, and how to mend it."""


@dataclass(frozen=True)
class Check:
    name: str
    run: Callable[[Installation], str]


def check(name: str) -> Callable[[Function], Function]:
    """Declare `function(installation)`, which returns what it found to be well, or raises `Unwell` or `Lacking`."""
    return lambda function: declare(function, name, Check(name, function))
