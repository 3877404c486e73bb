"""Adds every declared endpoint to Pyramid. It is included after the features, when all are known."""

import re
import secrets
import time
from collections.abc import Callable
from functools import partial

import structlog
from pyramid.config import Configurator
from pyramid.exceptions import URLDecodeError
from pyramid.httpexceptions import HTTPNotFound
from pyramid.registry import Registry
from pyramid.request import Request
from pyramid.response import Response
from pyramid.tweens import EXCVIEW
from sqlalchemy import exc
from sqlalchemy.orm.exc import ObjectDeletedError, StaleDataError

from siteops_core.base.counting import Counts
from siteops_core.base.errors import BadRequest, Conflict, NotFound, Problem
from siteops_core.base.installation import Installation
from siteops_core.base.web.endpoints import PLACEHOLDER, Endpoint
from siteops_core.base.web.replies import problem_reply, provider_problem
from siteops_core.base.web.serving import EndpointView
from siteops_core.sdk.errors import ProviderError

log = structlog.get_logger()
Handler = Callable[[Request], Response]


def includeme(config: Configurator) -> None:
    installation = config.registry.installation
    for endpoint in sorted(installation.declared.all(Endpoint), key=_fixed_parts_first):
        config.get_routes_mapper().add_when_needed(
            installation.settings.api_root + endpoint.path, partial(_add, config, endpoint)
        )
    config.add_exception_view(lambda error, request: problem_reply(_as_problem(error, request)), context=Exception)
    config.add_notfound_view(lambda error, request: problem_reply(_as_problem(error, request)))
    config.add_tween(f"{__name__}.request_tween", over=EXCVIEW)


def _add(config: Configurator, endpoint: Endpoint) -> None:
    installation, name = config.registry.installation, f"{endpoint.method} {endpoint.path}"
    config.add_route(name, installation.settings.api_root + _pattern(endpoint), request_method=endpoint.method)
    config.add_view(EndpointView(installation, endpoint).__call__, route_name=name)


def _fixed_parts_first(endpoint: Endpoint) -> list[bool]:
    return ["{" in segment for segment in endpoint.path.split("/")]


def _pattern(endpoint: Endpoint) -> str:
    def constrained(match: re.Match[str]) -> str:
        name = match[1]
        usual = "[0-9]+" if name.endswith("_id") else "[A-Za-z0-9-]+" if name == "environment" else "[^/]+"
        return f"{{{name}:{endpoint.patterns.get(name, usual)}}}"

    return PLACEHOLDER.sub(constrained, endpoint.path)


def _as_problem(error: Exception, request: Request) -> Problem:
    match error:
        case Problem():
            return error
        case ProviderError():
            return provider_problem(error)
        case HTTPNotFound():
            return NotFound("No route matches this method and path.", code="rest_no_route")
        case URLDecodeError():
            return BadRequest("The path must be UTF-8.")
        case exc.IntegrityError() | exc.NoResultFound() | StaleDataError() | ObjectDeletedError():
            log.warning("a request met another's change", exc_info=error)
            return Conflict("Another change to the same records came first. Nothing was changed; try again.")
        case exc.OperationalError() | exc.TimeoutError():
            log.error("the database is unavailable", exc_info=error)
            message = "The database is busy or unavailable. Try again shortly."
            return Problem(message, code="database_unavailable", status=503, headers={"Retry-After": "5"})
    log.error("request failed", exc_info=error)
    return Problem(f"Something went wrong here. The log has it under request id {request.environ['siteops.id']}.")


def request_tween(handler: Handler, registry: Registry) -> Handler:
    """Gives each request an id and a line in the log, and makes a trailing slash optional."""

    def handle(request: Request) -> Response:
        started = time.perf_counter()
        environ = request.environ
        given = environ.get("HTTP_X_REQUEST_ID", "")
        environ["siteops.id"] = request_id = (
            given if re.fullmatch(r"[\w-]{8,64}", given, re.A) else secrets.token_hex(8)
        )
        environ["PATH_INFO"] = environ.get("PATH_INFO", "").removesuffix("/") or "/"
        with structlog.contextvars.bound_contextvars(request_id=request_id):
            response = handler(request)
            response.headerlist += [("X-Request-Id", request_id), ("X-Content-Type-Options", "nosniff")]
            _note(registry.installation, request, response.status_code, time.perf_counter() - started)
        return response

    return handle


def _note(installation: Installation, request: Request, status: int, seconds: float) -> None:
    """By the route's name, since the path may hold a token."""
    route = request.matched_route.name if request.matched_route else "none"
    log.info("request", route=route, status=status, ms=round(seconds * 1e3))
    counts = installation.part(Counts)
    counts.add("requests", route=route, status=str(status))
    counts.add("request_seconds", seconds, route=route)
