"""How a feature tells the installation what it offers: it decorates functions, and its `includeme` scans for them."""

import importlib
import inspect
import pkgutil
import sys
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, get_type_hints

from siteops_core.base.errors import SetupError

Kind = TypeVar("Kind")
Function = TypeVar("Function", bound=Callable[..., Any])
_BY_MODULE: defaultdict[str, list[tuple[Hashable, object]]] = defaultdict(list)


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
    _BY_MODULE[function.__module__].append((name, declared))
    return function


def scan(config: Any, package: str, *, ignore: str = "") -> None:
    """For an area's `includeme`. Pyramid's own scan reads the source of every decorated function, which is slow."""
    for found in pkgutil.walk_packages(sys.modules[package].__path__, f"{package}."):
        if found.name != ignore:
            importlib.import_module(found.name)
            for name, declared in _BY_MODULE[found.name]:
                config.registry.installation.declared.add(name, declared)


def parameter_types(function: Callable[..., Any]) -> dict[str, Any]:
    hints = get_type_hints(function, include_extras=True)
    return {name: hints[name] for name in inspect.signature(function).parameters}


def input_type(function: Callable[..., Any]) -> Any:
    """The type of a declared function's second parameter; the first is its context."""
    return list(parameter_types(function).values())[1]
