"""Fetch a URL that a user or a site supplied, without letting it reach the operator's own network."""

import re
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from http.client import HTTPConnection, HTTPException, HTTPResponse
from urllib.parse import quote, urljoin, urlsplit

from requests.structures import CaseInsensitiveDict
from requests.utils import DEFAULT_CA_BUNDLE_PATH

from siteops_core.base.host_names import as_punycode
from siteops_core.sdk.addresses import AddressRefused, resolve_public

_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_HARMLESS_HEADERS = frozenset({"accept", "accept-language", "content-type", "user-agent"})
_URL_PUNCTUATION = "%/:?=&@!$'()*+,;[]~"


class FetchFailed(Exception):
    """The URL could not be fetched. The message names the cause and the host, never the path or query."""

    def __init__(self, message: str, error: Exception | None = None) -> None:
        super().__init__(message)
        self.error = error


class UrlRefused(FetchFailed):
    """The URL, or one it redirects to, is not http(s) or breaks the address rule. Trying again will not help."""


@dataclass(frozen=True, slots=True)
class Certificate:
    issued_at: datetime
    expires_at: datetime


@dataclass(frozen=True, slots=True)
class Fetched:
    """The last reply, whatever its status. `url` is where the redirects ended."""

    url: str
    status: int
    headers: Mapping[str, str] = field(repr=False)
    body: bytes = field(repr=False)
    certificates: tuple[Certificate, ...] = ()
    """One for each step of the way that used TLS."""


@dataclass(frozen=True, slots=True)
class _Target:
    secure: bool
    host: str
    port: int
    path: str


def fetch(
    url: str,
    *,
    allowed_hosts: Iterable[str],
    method: str = "GET",
    headers: Mapping[str, str] | None = None,
    body: bytes | None = None,
    timeout: float = 30.0,
    max_bytes: int = 8 * 1024 * 1024,
    truncate: bool = False,
    max_redirects: int = 5,
    write: Callable[[bytes], object] | None = None,
) -> Fetched:
    """Fetch `url` within `timeout` seconds in all (the system's resolver keeps its own), or raise `FetchFailed`.

    A body over `max_bytes` is an error, or is cut there with `truncate`. With `write`, the body is handed over in
    pieces and not kept. With `max_redirects=0` a redirect is returned as it is. Headers that may hold credentials
    stay with the first host.
    """
    allowed = tuple(allowed_hosts)
    deadline = time.monotonic() + timeout
    sent = dict(CaseInsensitiveDict({"User-Agent": "SiteOps", **(headers or {})}))
    target = _parse(url)
    certificates: tuple[Certificate, ...] = ()
    for _ in range(max_redirects + 1):
        with _exchange(target, allowed, deadline, method, sent, body) as (response, certificate):
            certificates += (certificate,) if certificate else ()
            location = response.getheader("Location")
            if not (max_redirects and location and response.status in _REDIRECTS):
                content = bytearray()
                _read(response, write or content.extend, max_bytes, truncate)
                received = CaseInsensitiveDict(response.getheaders())
                return Fetched(url, response.status, received, bytes(content), certificates)
            if response.status in (301, 302, 303) and method != "HEAD":
                method, body = "GET", None
            # http.client reads headers as Latin-1; quoting gives the server its own bytes back.
            url = urljoin(url, quote(location, safe=_URL_PUNCTUATION + "#", encoding="latin-1"))
        previous, target = target, _parse(url)
        if not _keeps_credentials(previous, target):
            sent = {name: value for name, value in sent.items() if name.lower() in _HARMLESS_HEADERS}
    raise FetchFailed(f"{target.host} redirected more than {max_redirects} times.")


def _parse(url: str) -> _Target:
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        host = as_punycode(parts.hostname or "")
        if parts.scheme in ("http", "https") and "@" not in parts.netloc and re.fullmatch(r"[\w.:-]+", host):
            secure = parts.scheme == "https"
            path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
            return _Target(secure, host, parts.port or (443 if secure else 80), quote(path, safe=_URL_PUNCTUATION))
    raise UrlRefused("The URL must start with http:// or https:// and name a host, with no login in it.")


def _keeps_credentials(before: _Target, after: _Target) -> bool:
    same_service = (before.secure, before.port) == (after.secure, after.port)
    upgraded = (before.port, after.port, after.secure) == (80, 443, True)
    return before.host == after.host and (same_service or upgraded)


@contextmanager
def _exchange(
    target: _Target, allowed: Iterable[str], deadline: float, method: str, headers: dict[str, str], body: bytes | None
) -> Iterator[tuple[HTTPResponse, Certificate | None]]:
    try:
        addresses = resolve_public(target.host, target.port, allowed)
        with closing(HTTPConnection(target.host, target.port)) as connection:
            connection.default_port = 443 if target.secure else 80
            connection.sock = _connect(addresses, target.port, deadline)
            with _cut_off(connection.sock, deadline):
                if target.secure:
                    connection.sock = _tls().wrap_socket(connection.sock, server_hostname=target.host)
                certificate = _certificate(connection.sock)
                connection.request(method, target.path, body, headers)
                with connection.getresponse() as response:
                    yield response, certificate
            _time_left(deadline)
    except AddressRefused as refusal:
        raise UrlRefused(str(refusal)) from None
    except (OSError, HTTPException, ValueError) as error:
        raise FetchFailed(f"Could not fetch from {target.host}: {_cause(error, deadline)}.", error) from None


def _certificate(connected: socket.socket) -> Certificate | None:
    if not (isinstance(connected, ssl.SSLSocket) and (peer := connected.getpeercert())):
        return None
    times = (ssl.cert_time_to_seconds(str(peer[name])) for name in ("notBefore", "notAfter"))
    return Certificate(*(datetime.fromtimestamp(each, UTC) for each in times))


def _connect(addresses: list[str], port: int, deadline: float) -> socket.socket:
    for address in addresses[:-1]:
        with suppress(OSError):
            connected = socket.create_connection((address, port), _time_left(deadline) / len(addresses))
            connected.settimeout(None)
            return connected
    return socket.create_connection((addresses[-1], port), _time_left(deadline))


@contextmanager
def _cut_off(connected: socket.socket, deadline: float) -> Iterator[None]:
    """Shut the socket at the deadline. Its own timeout starts afresh with each byte, so a trickle would outlast it."""
    with connected.dup() as handle:

        def shut() -> None:
            with suppress(OSError):
                handle.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(_time_left(deadline), shut)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()


def _read(response: HTTPResponse, write: Callable[[bytes], object], room: int, truncate: bool) -> None:
    limit = room
    while piece := response.read1(64 * 1024):
        write(piece[:room])
        room -= len(piece)
        if room <= 0 and truncate:
            return
        if room < 0:
            raise FetchFailed(f"The reply is larger than {limit:,} bytes.")
    if response.length:
        raise ConnectionError(None, "the reply was cut short")


def _time_left(deadline: float) -> float:
    left = deadline - time.monotonic()
    if left <= 0:
        raise TimeoutError
    return left


def _cause(error: Exception, deadline: float) -> str:
    if isinstance(error, TimeoutError) or time.monotonic() >= deadline:
        return "it timed out"
    if isinstance(error, socket.gaierror):
        return "the name does not resolve"
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not valid ({error.verify_message})"
    if isinstance(error, OSError):
        return error.strerror or "the connection was closed"
    return "the request or the reply is not valid HTTP"


@cache
def _tls() -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.load_verify_locations(DEFAULT_CA_BUNDLE_PATH)
    return context
