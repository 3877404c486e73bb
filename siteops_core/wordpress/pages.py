"""Tells a working page from a broken one, whatever status it came with."""

import base64
import re
import secrets
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from siteops_core.base.fetching import Fetched, FetchFailed, UrlRefused, fetch

MOST_BYTES = 2_000_000
RATE_LIMIT_SECONDS = 2
_WP_DIE = re.compile(rb"""<body id=["']error-page["']""")
_WP_DIE_REASONS = {
    b"database connection": "WordPress cannot connect to its database.",
    b"scheduled maintenance": "WordPress is in maintenance mode.",
    b"critical error": "WordPress reports a critical error.",
}
_PHP_FATAL = re.compile(rb"(?:Fatal|Parse) error(?:</b>)?: ")
_INSTALLERS = ("/wp-admin/install.php", "/wp-admin/setup-config.php")


@dataclass(frozen=True)
class Visit:
    """One request for a page, as a visitor would make it."""

    problem: str | None
    seconds: float
    page: Fetched | None = None
    """None if there was no answer."""
    refused: bool = False
    """The address rule forbade the request, so nothing is known about the page."""
    error: Exception | None = None
    """Why there was no answer."""


def visit(
    url: str,
    *,
    allowed_hosts: Iterable[str],
    login: tuple[str, str] | None = None,
    timeout: float = 30,
    cached: bool = False,
    cookie: str | None = None,
) -> Visit:
    """Unless a `cached` page will do, caches are asked to stand aside."""
    headers = {"Accept": "text/html,*/*"} | ({} if cached else {"Cache-Control": "no-cache"})
    if cookie:
        headers["Cookie"] = cookie
    if login:
        headers["Authorization"] = "Basic " + base64.b64encode(":".join(login).encode()).decode()
    began = time.monotonic()
    try:
        page = fetch(
            url, allowed_hosts=allowed_hosts, headers=headers, timeout=timeout, max_bytes=MOST_BYTES, truncate=True
        )
    except FetchFailed as failure:
        return Visit(
            str(failure), time.monotonic() - began, refused=isinstance(failure, UrlRefused), error=failure.error
        )
    return Visit(problem_with(page), time.monotonic() - began, page)


def uncached(url: str) -> str:
    """An address that no cache has seen, so that WordPress has to make the page."""
    return f"{url}{'&' if urlsplit(url).query else '?'}siteops-check={secrets.token_hex(6)}"


def with_and_without_caches(look: Callable[[str], Visit], url: str) -> Visit:
    """Most page caches pay no heed to a request's headers, and go on serving the page when WordPress has died."""
    if (seen := look(url)).problem:
        return seen
    fresh = look(uncached(url))
    if fresh.page and fresh.page.status == 503:  # By default, nginx's rate limit refuses with this status.
        time.sleep(RATE_LIMIT_SECONDS)
        fresh = look(uncached(url))
    dislikes_the_address = fresh.refused or (fresh.page and 400 <= fresh.page.status < 500)
    if not fresh.problem or dislikes_the_address:
        return seen
    return replace(fresh, problem=f"{fresh.problem} A cache still serves its own copy of the page.")


def problem_with(page: Fetched) -> str | None:
    """What is wrong with the page, in a sentence of our own, or None if it works."""
    shown = _error_in(page.body)
    if not 200 <= page.status < 300:
        return f"The page answers with status {page.status}. {shown or ''}".strip()
    if urlsplit(page.url).path.endswith(_INSTALLERS):
        return "WordPress shows its installer."
    return shown if page.body.strip() else "The page is blank."


def _error_in(body: bytes) -> str | None:
    # The markup is the same in every language, and a post that quotes it has it escaped.
    if found := _WP_DIE.search(body):
        message = body[found.end() :]
        reasons = (reason for words, reason in _WP_DIE_REASONS.items() if words in message)
        return next(reasons, "WordPress shows an error page.")
    # A real fatal error ends the output. One that a post quotes is followed by the rest of the page.
    ending = re.split(rb"(?i)</(?:html|body)>", body)[-1]
    if len(body) < MOST_BYTES and _PHP_FATAL.search(ending) and b" on line " in ending[-200:]:
        return "The page ends in a fatal PHP error."
    if body.lstrip().startswith(b"<?php"):
        return "The server sends PHP code without running it."
    return None
