"""Reads a request's query and body, refusing what no endpoint should have to think about."""

import ipaddress
from collections.abc import Sequence
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl

from pydantic_core import from_json
from pyramid.request import Request

from siteops_core.base.errors import BadRequest, Invalid, Problem

DEEPEST_NESTING = 32


def read_query(request: Request) -> dict[str, Any]:
    return _form(request.environ.get("QUERY_STRING", "").encode("latin-1"))


def read_body(request: Request, limit: int) -> Any:
    too_large = Problem(f"The body is larger than {limit:,} bytes.", code="rest_body_too_large", status=413)
    if (request.content_length or 0) > limit:
        raise too_large
    try:
        raw: bytes = request.body_file.read(limit + 1)
    except OSError:
        raise BadRequest("The body did not arrive whole.", code="rest_invalid_json") from None
    if len(raw) > limit:
        raise too_large
    request.environ["siteops.body"] = raw
    raw = raw.removeprefix(b"\xef\xbb\xbf").strip()
    if not raw:
        return {}
    # `curl -d` calls its JSON a form, so the first character decides.
    if request.content_type == "application/x-www-form-urlencoded" and raw[:1] not in b"{[":
        return _form(raw)
    try:
        value = from_json(raw, allow_inf_nan=False)
    except ValueError as error:
        raise BadRequest(f"The body is not valid JSON: {error}.", code="rest_invalid_json") from None
    refuse_unstorable(value)
    return value


def raw_body(request: Request) -> bytes:
    """The body as it was sent, for checking a signature."""
    return bytes(request.environ.get("siteops.body", b""))


def _form(raw: bytes) -> dict[str, Any]:
    try:
        pairs = parse_qsl(raw.decode(), keep_blank_values=True, errors="strict", max_num_fields=1000)
    except ValueError:
        raise BadRequest("The parameters must be UTF-8, and at most 1,000.") from None
    values: dict[str, Any] = {}
    for name, value in pairs:
        if name.endswith("[]"):
            earlier = values.get(name[:-2])
            values[name[:-2]] = [*earlier, value] if isinstance(earlier, list) else [value]
        elif values.setdefault(name, value) != value:  # Keeping only the last could widen a selection.
            values[name] = [*values[name], value] if isinstance(values[name], list) else [values[name], value]
    refuse_unstorable(values)
    return values


def refuse_unstorable(value: object, path: tuple[object, ...] = ()) -> None:
    fault = None
    if isinstance(value, str):
        fault = "must not hold a NUL character" if "\0" in value else None
    elif isinstance(value, int | float):
        fault = "is too large a number" if abs(value) >= 2**63 else None
    elif len(path) >= DEEPEST_NESTING:
        fault = f"is nested more than {DEEPEST_NESTING} deep"
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(key, str) and "\0" in key:
                refuse_unstorable(key, path)
            refuse_unstorable(item, (*path, key))
    if fault:
        raise Invalid(".".join(map(str, path))[:200] or "body", fault)


def client_address(request: Request, trusted_proxies: Sequence[str]) -> str | None:
    """The nearest address that is not one of our own proxies. What lies beyond it is the client's word only."""
    hops = f"{request.environ.get('HTTP_X_FORWARDED_FOR', '')},{request.environ.get('REMOTE_ADDR', '')}"
    return _nearest(hops, tuple(trusted_proxies))


@lru_cache(maxsize=256)
def _nearest(hops: str, trusted_proxies: Sequence[str]) -> str | None:
    networks = [ipaddress.ip_network(proxy, strict=False) for proxy in trusted_proxies]
    nearest = None
    for hop in reversed(hops.split(",")):
        try:
            nearest = ipaddress.ip_address(hop.strip().partition("%")[0])
        except ValueError:
            break
        if not any(nearest in network for network in networks):
            break
    return None if nearest is None else str(nearest)
