"""Finds the replies that a client may have read before it sends a change."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any, get_args, get_origin

from pydantic import BaseModel

from siteops_core.base.known_fields import Shape
from siteops_core.base.web.endpoints import Endpoint

SMALLEST_RECORD = 4
"""Fewer fields than this could come together by a slip."""


def records_sent_back_to(endpoint: Endpoint, endpoints: Iterable[Endpoint]) -> set[Shape]:
    """For a route that changes a record: its own reply, and all that is read under the same first part of the path."""
    if not (endpoint.method == "PUT" or (endpoint.method == "POST" and endpoint.placeholders)):
        return set()
    read = [each.returns for each in endpoints if each.method == "GET" and _root(each) == _root(endpoint)]
    seen: set[type[BaseModel]] = set()
    shapes = {_shape(model) for reply in (endpoint.returns, *read) for model in models_in(reply, seen)}
    return {each for each in shapes if len(each.always) >= SMALLEST_RECORD}


def models_in(kind: Any, seen: set[type[BaseModel]]) -> Iterator[type[BaseModel]]:
    """At any depth."""
    if not (isinstance(kind, type) and issubclass(kind, BaseModel)):
        for part in get_args(kind)[: 1 if get_origin(kind) is Annotated else None]:
            yield from models_in(part, seen)
    elif kind not in seen:
        seen.add(kind)
        yield kind
        for field in kind.model_fields.values():
            yield from models_in(field.annotation, seen)


def _root(endpoint: Endpoint) -> str:
    return endpoint.path.split("/")[1].removesuffix("s")


def _shape(model: type[BaseModel]) -> Shape:
    fields = {each.serialization_alias or name: each for name, each in model.model_fields.items() if not each.exclude}
    always = frozenset(name for name, each in fields.items() if not each.exclude_if)
    return Shape(always, frozenset([*fields, *model.model_computed_fields]))
