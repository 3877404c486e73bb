"""How a feature tells the installation what it offers: it decorates functions, and its `includeme` scans for them."""

import inspect
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, get_type_hints

import venusian

from siteops_core.base.errors import SetupError

Kind = TypeVar("Kind")
Function = TypeVar("Function", bound=Callable[..., Any])


class Declarations:
    """Endpoints, finders, subscribers, ingest commands, operations and the like, by their class and name."""

    def __init__(self) -> None:
        self._by_kind: defaultdict[type, dict[Hashable, Any]] = defaultdict(dict)

    def add(self, name: Hashable, declared: object) -> None:
        named = self._by_kind[type(declared)]
        if name in named:
            raise SetupError(f"{type(declared).__name__} {name} is declared twice.")
        named[name] = declared

    def find(self, kind: type[Kind], name: Hashable) -> Kind | None:
        return self._by_kind[kind].get(name)

    def names(self, kind: type) -> list[Hashable]:
        return list(self._by_kind[kind])

    def all(self, kind: type[Kind]) -> list[Kind]:
        return list(self._by_kind[kind].values())


def declare(function: Function, name: Hashable, declared: object) -> Function:
    """For a decorator to call: a scan of the decorated function's module will add `declared`."""

    def add(scanner: Any, _name: str, _function: object) -> None:
        scanner.config.registry.installation.declared.add(name, declared)

    venusian.attach(function, add, category="pyramid", depth=2)
    return function


def parameter_types(function: Callable[..., Any]) -> dict[str, Any]:
    hints = get_type_hints(function, include_extras=True)
    return {name: hints[name] for name in inspect.signature(function).parameters}


def input_type(function: Callable[..., Any]) -> Any:
    """The type of a declared function's second parameter; the first is its context."""
    return list(parameter_types(function).values())[1]
