"""The declarations from which routing, validation, access and the OpenAPI document all follow."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, Flag, auto
from functools import cached_property
from typing import Any, Concatenate, ParamSpec, TypeVar, cast, get_origin, get_type_hints

from pydantic import TypeAdapter
from pyramid.request import Request

from siteops_core.base.caller import Caller, Right, Scope, scope_of
from siteops_core.base.context import Context
from siteops_core.base.declarations import Function, declare, parameter_types
from siteops_core.base.installation import Installation
from siteops_core.base.web.versions import Editable

PLACEHOLDER = re.compile(r"\{(\w+)\}")
DEFAULT_BODY_LIMIT = 2 * 1024 * 1024
Found = TypeVar("Found")
Options = ParamSpec("Options")


class Mode(Enum):
    READS = auto()
    WRITES = auto()
    CALLS_OUT = auto()


class Trait(Flag):
    """What a limited caller's admission depends on, beyond what the rest of a declaration shows."""

    NONE = 0
    LOOKS = auto()
    """It calls a vendor and changes nothing, so a read-only password may use it."""
    SECRET = auto()
    """Its reply may be a secret as a whole, so a read-only password may not."""
    GRANTS = auto()
    """It changes who has access, or hands a credential out, so no limited password may."""
    BY_SITE = auto()
    """It keeps to the sites that its caller reaches. A site in its path, or a right on sites, says so too."""
    ANY_SCOPE = auto()
    """Every password needs it, or its view checks the scope."""


@dataclass(frozen=True)
class Endpoint:
    method: str
    path: str
    needs: Right
    view: Callable[..., Any]
    mode: Mode
    status: int
    refusal: str
    finds: Sequence[str]
    patterns: Mapping[str, str]
    body_limit: int
    media_type: str
    returns: Any
    takes_any_field: bool
    logged: bool
    versioned: Editable | None
    traits: Trait
    bodies: Callable[[Installation], Any] | None

    @cached_property
    def scope(self) -> Scope:
        return scope_of(self.view.__module__)

    @cached_property
    def only_reads(self) -> bool:
        return self.mode is Mode.READS or Trait.LOOKS in self.traits

    @cached_property
    def is_by_site(self) -> bool:
        has_a_site = bool({"site_id", "environment_id"} & {*self.placeholders})
        return has_a_site or Trait.BY_SITE in self.traits or self.needs in (Right.SITES, Right.OWN_SITES)

    @cached_property
    def paged(self) -> bool:
        return self.method == "GET" and get_origin(self.returns) is list

    @cached_property
    def placeholders(self) -> list[str]:
        return PLACEHOLDER.findall(self.path)

    @cached_property
    def parameters(self) -> dict[str, Any]:
        return parameter_types(self.view)

    @cached_property
    def inputs(self) -> dict[str, TypeAdapter[Any]]:
        """The view's parameters that come from the client: `body`, `query`, and placeholders taken as plain values."""
        wanted = ("body", "query", *self.placeholders)
        return {name: TypeAdapter(kind) for name, kind in self.parameters.items() if name in wanted and _is_plain(kind)}

    @cached_property
    def reply(self) -> TypeAdapter[Any] | None:
        return TypeAdapter(self.returns) if self.media_type == "application/json" else None


def _is_plain(kind: Any) -> bool:
    return not hasattr(kind, "__tablename__")


def endpoint_for(
    view: Callable[..., Any],
    method: str,
    path: str,
    *,
    needs: Right,
    writes: bool | None = None,
    calls_out: bool = False,
    status: int = 200,
    refusal: str = "permission_denied",
    finds: Sequence[str] = (),
    patterns: Mapping[str, str] | None = None,
    body_limit: int = DEFAULT_BODY_LIMIT,
    media_type: str = "application/json",
    described_as: Any = None,
    takes_any_field: bool = False,
    logged: bool | None = None,
    versioned: Editable | None = None,
    traits: Trait = Trait.NONE,
    bodies: Callable[[Installation], Any] | None = None,
) -> Endpoint:
    """The options of `@endpoint`, which declares a route. The view's annotations say the rest.

    The view may take the `Context`, the `Request`, a `body` or `query` model, a placeholder by its name, and, by its
    type, each record that a finder made of a placeholder. What it returns is its reply; with another `media_type`
    that is a `Response`. A reply that is a list can be paged.

    A GET reads and any other method writes, unless `writes` says otherwise. With `calls_out` the view may wait for a
    vendor or a job, each of which commits first. `finds` names parameters in the query or body that go through
    their finders as placeholders do. `refusal` is the error code for a record beyond the caller's reach.

    An unknown field is refused, unless `takes_any_field` says that another's program decides what is sent. A request
    that changes something gets a row in the activity log, if its view writes none. `logged` corrects the guess of
    which those are: a POST that only looks something up, a GET that acts through a vendor. A public route has no
    caller to name, so its view writes the row.

    `versioned` names the function that gives a value which is edited whole. A GET sends its version as `ETag`, and a
    change is refused if `If-Match` holds an older one. `bodies` gives a closer type of the body for the OpenAPI
    document, where that depends on what is installed.
    """
    mode = Mode.WRITES if (method != "GET" if writes is None else writes) else Mode.READS
    return Endpoint(
        method=method,
        path=path,
        needs=Right(needs),
        view=view,
        mode=Mode.CALLS_OUT if calls_out else mode,
        status=status,
        refusal=refusal,
        finds=finds,
        patterns=patterns or {},
        body_limit=body_limit,
        media_type=media_type,
        versioned=versioned,
        traits=traits,
        bodies=bodies,
        # Mail programs add parameters of their own to the link of a public page.
        takes_any_field=takes_any_field or (needs is Right.PUBLIC and method == "GET" and media_type == "text/html"),
        logged=(mode is Mode.WRITES and needs is not Right.PUBLIC) if logged is None else logged,
        returns=described_as or get_type_hints(view, include_extras=True)["return"],
    )


def _as_decorator(
    build: Callable[Concatenate[Callable[..., Any], Options], Endpoint],
) -> Callable[Options, Callable[[Function], Function]]:
    def with_options(*given: Options.args, **named: Options.kwargs) -> Callable[[Function], Function]:
        def decorate(view: Function) -> Function:
            declared = build(view, *given, **named)
            return declare(view, (declared.method, PLACEHOLDER.sub("{}", declared.path)), declared)

        return decorate

    return with_options


endpoint = _as_decorator(endpoint_for)


@dataclass
class Lookup:
    """What a finder is asked for."""

    right: Right
    refusal: str
    value: str = ""
    """The placeholder's text; empty when it is one of `finds` and the client left it out."""
    found: dict[type, Any] = field(default_factory=dict)

    def parent(self, kind: type[Found]) -> Found | None:
        """The record of this kind that an earlier placeholder named. A child must be checked against it."""
        return cast(Found | None, self.found.get(kind))

    @property
    def id(self) -> int:
        """Zero, which no record has, for a value that cannot be an id."""
        return int(self.value) if re.fullmatch(r"[0-9]{1,16}", self.value) else 0


@dataclass(frozen=True)
class Finder:
    kind: type
    find: Callable[[Context, Lookup], Any]


def finder(placeholder: str) -> Callable[[Function], Function]:
    """Declare how `{placeholder}` becomes a record that the caller may use. It runs on every route that has one."""
    return lambda function: declare(function, placeholder, Finder(get_type_hints(function)["return"], function))


@dataclass(frozen=True)
class Authenticator:
    identify: Callable[[Context, Request], Caller | None]
    rank: int


def authenticator(*, rank: int) -> Callable[[Function], Function]:
    """Declare a way to recognise a caller. The lowest rank is asked first, and None passes on to the next."""
    return lambda function: declare(function, function, Authenticator(function, rank))
