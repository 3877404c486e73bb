"""Which known flaws a release fixes."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from siteops_core.base.queries import Query
from siteops_core.wordpress.directory.client import Product
from siteops_core.wordpress.inventory.terms import SERIOUS, Severity


class Advisory(NamedTuple):
    advisory: str
    title: str
    severity: Severity | None
    cve: str
    link: str
    affects: Callable[[str], bool | None]
    """One range of its versions. None if that cannot be told."""


advisories_on = Query[[Collection[Product]], Mapping[Product, Sequence[Advisory]]]()


def fixed_by(advisories: Sequence[Advisory], installed: Iterable[str], version: str) -> list[Advisory]:
    """Those that one of the installed versions has, and that this one is known not to have."""
    remaining = {each.advisory for each in advisories if each.affects(version) is not False}
    had = {each.advisory: each for old in installed for each in advisories if each.affects(old)}
    return [each for code, each in had.items() if code not in remaining]


def is_serious(fixes: Iterable[Advisory]) -> bool:
    return any(each.severity in SERIOUS for each in fixes)
