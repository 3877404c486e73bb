"""The HTTP client with which drivers call their vendors."""

import io
import json
import re
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import IO, Any, TypedDict, TypeVar, Unpack
from urllib.parse import quote, unquote, urljoin, urlsplit

import requests
from pydantic import TypeAdapter, ValidationError
from requests.auth import AuthBase
from urllib3.exceptions import MaxRetryError

from siteops_core.sdk.errors import (
    CredentialsRefused,
    OutcomeUnknown,
    ProviderError,
    RateLimited,
    VendorRefused,
    VendorUnavailable,
)

_SAFE_METHODS = frozenset({"GET", "HEAD", "OPTIONS"})
_FORBIDDEN_IN_PATH = re.compile(r"[?#\\\s\x00-\x1f\x7f]")
_PUBLIC_HEADERS = frozenset({"accept", "accept-encoding", "connection", "content-length", "content-type", "user-agent"})
_RETRY_WAITS = (0.25, 1.0)
_LONGEST_WAIT = 10.0
_MOST_REDIRECTS = 5
Shape = TypeVar("Shape")


class CallOptions(TypedDict, total=False):
    """What one call may carry."""

    params: Mapping[str, Any] | None
    json: Any
    data: Mapping[str, Any] | bytes | str | None
    headers: Mapping[str, str] | None
    accept: Collection[int]  # Statuses to hand back as replies, such as a 404 that means "none".
    safe: bool  # Whether repeating the call is harmless. By default only GET, HEAD and OPTIONS are.
    into: IO[bytes]  # A file that takes a successful reply's body, in place of `Reply.content`.


@dataclass(frozen=True, slots=True)
class Reply:
    """A vendor's whole answer. Header names match in any letter case."""

    provider: str
    status: int
    headers: Mapping[str, str] = field(repr=False)
    content: bytes = field(repr=False)

    @property
    def text(self) -> str:
        return self.content.decode("utf-8-sig", errors="replace")

    def json(self) -> Any:
        """The decoded body. Raises `VendorUnavailable` when it is not JSON."""
        try:
            return json.loads(self.text)
        except (ValueError, RecursionError):
            body = self.text.strip()
            sent = "an HTML page" if body.startswith("<") else "broken JSON" if body else "an empty reply"
            message = f"Expected JSON but got {sent} (HTTP {self.status}). Try again later."
            raise VendorUnavailable(message, provider=self.provider) from None

    def read(self, shape: type[Shape], *keys: str) -> Shape:
        """What lies under `keys` in the body, as a pydantic model, `list[Model]`, `str` or any other type.

        Raises `VendorUnavailable` when it is missing or has another shape, so that it is never taken for "nothing".
        """
        found = self.json()
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        try:
            return TypeAdapter(shape).validate_python(found)
        except ValidationError as error:
            place = ".".join(map(str, (*keys, *error.errors()[0]["loc"]))) or "the top"
            raise VendorUnavailable(f"The reply has an unexpected shape at {place}.", provider=self.provider) from None


class HttpClient:
    """Calls to one vendor, under one base URL. Every failure is a `ProviderError` that names the provider.

    The values of `headers` and `auth`, and anything in `secrets`, are blanked in error messages. `before_call` runs
    before each request, and `on_failure` after the last try of one that failed. A redirect is followed only within the
    base URL's scheme, host and port.
    """

    def __init__(
        self,
        name: str,
        base_url: str,
        *,
        headers: Mapping[str, str] | None = None,
        auth: tuple[str, str] | AuthBase | None = None,
        timeout: float = 30.0,
        before_call: Callable[[], None] | None = None,
        on_failure: Callable[[ProviderError], None] | None = None,
        secrets: Iterable[str] = (),
        max_bytes: int = 32 * 1024 * 1024,
    ) -> None:
        self.name = name
        self.base_url = base_url.rstrip("/")
        if _origin(base_url) is None or _FORBIDDEN_IN_PATH.search(base_url):
            raise ProviderError("The base URL must be http(s)://host[/path], with no login or query.", provider=name)
        self._timeout = timeout
        self._before_call = before_call
        self._on_failure = on_failure
        self._max_bytes = max_bytes
        self._secrets = {*secrets, *(auth if isinstance(auth, tuple) else ())}
        self._session = requests.Session()
        self._session.headers.update({"User-Agent": "SiteOps", "Accept": "application/json", **(headers or {})})
        # With no auth at all, requests would replace the Authorization header from ~/.netrc.
        self._session.auth = auth or (lambda request: request)

    def get(self, path: str, **options: Unpack[CallOptions]) -> Reply:
        return self.request("GET", path, **options)

    def post(self, path: str, **options: Unpack[CallOptions]) -> Reply:
        return self.request("POST", path, **options)

    def put(self, path: str, **options: Unpack[CallOptions]) -> Reply:
        return self.request("PUT", path, **options)

    def patch(self, path: str, **options: Unpack[CallOptions]) -> Reply:
        return self.request("PATCH", path, **options)

    def delete(self, path: str, **options: Unpack[CallOptions]) -> Reply:
        return self.request("DELETE", path, **options)

    def request(self, method: str, path: str, **options: Unpack[CallOptions]) -> Reply:
        """Call `path` under the base URL; a query goes in `params`. A safe call is tried up to three times."""
        try:
            return self._persist(method.upper(), self._url(path), options)
        except ProviderError as error:
            if self._on_failure:
                self._on_failure(error)
            raise

    def close(self) -> None:
        self._session.close()

    def _persist(self, method: str, url: str, options: CallOptions) -> Reply:
        safe = options.get("safe", method in _SAFE_METHODS)
        for wait in _RETRY_WAITS if safe else ():
            try:
                return self._call(method, url, safe, options)
            except (RateLimited, _Outage) as error:
                if (error.retry_after or 0) > _LONGEST_WAIT:
                    raise
                time.sleep(wait if error.retry_after is None else error.retry_after)
        return self._call(method, url, safe, options)

    def _url(self, path: str) -> str:
        if _FORBIDDEN_IN_PATH.search(path) or "://" in path or ".." in re.split(r"[/\\]", unquote(path)):
            message = "An endpoint must be a path with no '?', '#', backslash, whitespace or '..' segment."
            raise ProviderError(message, provider=self.name)
        return f"{self.base_url}/{path.lstrip('/')}" if path else self.base_url

    def _call(self, method: str, url: str, safe: bool, options: CallOptions) -> Reply:
        for _ in range(_MOST_REDIRECTS + 1):
            reply, sent_headers = self._send(method, url, safe, options)
            if reply.status < 300 or reply.status in options.get("accept", ()):
                return reply
            if reply.status >= 400 or "Location" not in reply.headers:
                raise self._failure(reply, safe, self._blank(_vendor_words(reply), sent_headers)[:300])
            url = urljoin(url, reply.headers["Location"])
            if _origin(url) != _origin(self.base_url):
                raise VendorUnavailable("The reply redirects to another host. Check the base URL.", provider=self.name)
            options = {**options, "params": None}
            if reply.status == 303:
                method, options = "GET", {**options, "json": None, "data": None}
            elif not safe and reply.status not in (307, 308):
                raise self._unknown(f"The reply was a redirect (HTTP {reply.status})")
        raise VendorUnavailable("The reply redirects in a loop.", provider=self.name)

    def _send(self, method: str, url: str, safe: bool, options: CallOptions) -> tuple[Reply, Mapping[str, str]]:
        if self._before_call:
            self._before_call()
        deadline = time.monotonic() + self._timeout
        # Errors from requests quote the URL and headers, so they are neither shown nor chained.
        try:
            with self._session.request(
                method,
                url,
                params=options.get("params"),
                json=options.get("json"),
                data=options.get("data"),
                headers=options.get("headers"),
                timeout=self._timeout,
                allow_redirects=False,
                stream=True,
            ) as response:
                content = self._read(response, deadline, options.get("into") if response.status_code < 300 else None)
                reply = Reply(self.name, response.status_code, response.headers, content)
                return reply, {name: str(value) for name, value in response.request.headers.items()}
        except ValueError:
            message = "The request could not be built. Check the credentials for stray characters."
            raise ProviderError(message, provider=self.name) from None
        except requests.RequestException as error:
            if error.args and isinstance(error.args[0], MaxRetryError):
                secure = "securely " if isinstance(error, requests.exceptions.SSLError) else ""
                raise _Outage(f"Could not connect {secure}to {urlsplit(url).hostname}.", self.name) from None
            cause = "The call timed out" if time.monotonic() >= deadline else "The connection broke"
            raise (_Outage(f"{cause}. Try again later.", self.name) if safe else self._unknown(cause)) from None

    def _read(self, response: requests.Response, deadline: float, into: IO[bytes] | None) -> bytes:
        held = io.BytesIO()
        file = held if into is None else into
        file.seek(0)
        file.truncate()
        for piece in response.iter_content(16 * 1024):
            file.write(piece)
            if file.tell() > self._max_bytes:
                raise VendorUnavailable(f"The reply is larger than {self._max_bytes:,} bytes.", provider=self.name)
            if time.monotonic() > deadline:
                raise requests.Timeout
        file.seek(0)
        return held.getvalue()

    def _failure(self, reply: Reply, safe: bool, words: str) -> ProviderError:
        detail = f"(HTTP {reply.status}): {words}" if words else f"(HTTP {reply.status})."
        wait = _retry_after(reply.headers.get("Retry-After", ""))
        if reply.status in (401, 403):
            return CredentialsRefused(f"The credentials were refused {detail}", provider=self.name)
        if reply.status == 429:
            return RateLimited(f"Too many calls; try again later {detail}", provider=self.name, retry_after=wait)
        if 400 <= reply.status < 500:
            message = f"The request was refused {detail}"
            return VendorRefused(message, provider=self.name, status=reply.status, words=words)
        if not safe and reply.status in (502, 504):
            return self._unknown(f"A gateway gave up waiting (HTTP {reply.status})")
        return _Outage(f"The service is unavailable {detail}", self.name, wait)

    def _unknown(self, cause: str) -> OutcomeUnknown:
        message = f"{cause}, so the change may or may not have been made. Check before you repeat it."
        return OutcomeUnknown(message, provider=self.name)

    def _blank(self, text: str, sent_headers: Mapping[str, str]) -> str:
        values = [value for name, value in sent_headers.items() if name.lower() not in _PUBLIC_HEADERS]
        secrets = self._secrets | {part for value in values for part in re.split(r"[\s;=]+", value) if len(part) > 6}
        for secret in sorted(secrets.union(values), key=len, reverse=True):
            if len(secret) > 3:
                for spelling in (secret, quote(secret, safe=""), json.dumps(secret)[1:-1]):
                    text = text.replace(spelling, "[hidden]")
        return " ".join(text.split())


class _Outage(VendorUnavailable):
    """A failure that may be over at the next try."""

    def __init__(self, message: str, provider: str, retry_after: float | None = None) -> None:
        super().__init__(message, provider=provider)
        self.retry_after = retry_after


def _origin(url: str) -> tuple[str, str, int] | None:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and not {"@", "\\"} & set(parts.netloc):
            return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)
    return None


def _retry_after(header: str) -> float | None:
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", header.strip()):
        return float(header)
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return None


def _vendor_words(reply: Reply) -> str:
    try:
        return _words_in(reply.json())
    except (VendorUnavailable, RecursionError):
        return "" if reply.text.lstrip().startswith("<") else reply.text


def _words_in(body: Any) -> str:
    if isinstance(body, list):
        return "; ".join(map(_words_in, body))
    if isinstance(body, dict):
        found = [_words_in(body[key]) for key in ("message", "detail", "error", "errors") if body.get(key)]
        return "; ".join(found) or json.dumps(body)
    return str(body)
