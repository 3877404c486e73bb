"""Turns results and refusals into HTTP responses."""

import math
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, NamedTuple
from urllib.parse import quote, urlencode

from pydantic import Field, ValidationError
from pydantic_core import to_json
from pyramid.request import Request
from pyramid.response import Response

from siteops_core.base.errors import BadRequest, Problem, invalid_input
from siteops_core.base.paging import Page
from siteops_core.base.schemas import Input
from siteops_core.sdk.errors import NotSupported, ProviderError, RateLimited


class Paging(Input):
    page: Annotated[int, Field(ge=1, le=10**9)] = 1
    """Without `page` and `per_page` the whole list is returned."""
    per_page: Annotated[int, Field(ge=1, le=10_000)] = 100


class Position(NamedTuple):
    """Where a page lies in its list. A reply that holds one page in a record gives it from `position()`."""

    page: int
    pages: int
    total: int

    def headers(self, request: Request, query: dict[str, Any]) -> dict[str, str]:
        last = max(1, self.pages)
        path = request.path
        links = ", ".join(
            f'<{path}?{urlencode({**query, "page": page}, doseq=True)}>; rel="{relation}"'
            for relation, page in {"first": 1, "prev": self.page - 1, "next": self.page + 1, "last": last}.items()
            if 1 <= page <= last
        )
        return {"X-Total-Count": str(self.total), "Link": links}


class JsonItems(list[str]):
    """A list reply whose items are JSON text already. Its endpoint gives their type in `described_as`."""


class JsonText(list[bytes]):
    """The pieces of a reply that is JSON already. Its endpoint gives its type in `described_as`."""


def json_reply(body: bytes | JsonText, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    headerlist = [("Content-Type", "application/json"), ("Cache-Control", "no-store"), *(headers or {}).items()]
    if isinstance(body, JsonText):  # Joining megabytes takes as long as sending them.
        return Response(
            app_iter=body, status=status, headerlist=[*headerlist, ("Content-Length", str(sum(map(len, body))))]
        )
    return Response(body=body, status=status, headerlist=headerlist)


def html_page(html: str) -> Response:
    """A page that runs no script and loads nothing."""
    response = Response(html)
    response.headers["Content-Security-Policy"] = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    return response


def download(chunks: Iterable[bytes], media_type: str, filename: str | None = None) -> Response:
    """Stream bytes that may have come from a site. The sandbox keeps a browser from running them as our page."""
    headers = [("Content-Type", media_type), ("Content-Security-Policy", "sandbox"), ("Cache-Control", "private")]
    if filename:
        plain = quote(filename, safe="", errors="replace")
        value = f'filename="{plain}"' if plain == filename else f"filename*=UTF-8''{plain}"
        headers.append(("Content-Disposition", f"attachment; {value}"))
    return Response(app_iter=chunks, headerlist=headers)


def problem_reply(problem: Problem) -> Response:
    return json_reply(to_json(problem.body()), problem.status, problem.headers)


def provider_problem(error: ProviderError) -> Problem:
    if isinstance(error, NotSupported):
        return BadRequest(str(error), code="not_supported")
    if isinstance(error, RateLimited):
        wait = {"Retry-After": str(math.ceil(error.retry_after or 60))}
        return Problem(str(error), code="provider_rate_limited", status=503, headers=wait)
    return Problem(str(error), code="provider_error", status=502)


def page_asked_for(query: dict[str, Any]) -> Page | None:
    if "page" not in query and "per_page" not in query:
        return None
    try:
        paging = Paging.model_validate(query)
    except ValidationError as error:
        raise invalid_input(error) from None
    return Page(paging.page, paging.per_page)


def page_of(
    items: list[Any], page: Page | None, request: Request, query: dict[str, Any]
) -> tuple[list[Any], dict[str, str]]:
    if page is None:
        return items, {"X-Total-Count": str(len(items))}
    total = len(items) if page.total is None else page.total
    headers = Position(page.number, math.ceil(total / page.size), total).headers(request, query)
    return items[page.start : page.start + page.size] if page.total is None else items, headers
