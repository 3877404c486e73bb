"""Loads pages in headless Chromium and photographs them."""

import asyncio
import importlib.util
import os
import shutil
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from siteops_core.base.installation import Installation
from siteops_core.base.text import storable
from siteops_core.monitoring.captures.proxy import guarding_proxy
from siteops_core.monitoring.captures.settings import CaptureSettings
from siteops_core.sdk import Cancelled

if TYPE_CHECKING:
    from playwright.async_api import Browser, Error, HttpCredentials, Page, Request

WIDTH, HEIGHT, MOST_HEIGHT = 1280, 800, 10_000
MOST_ERRORS, MOST_LOADS, MOST_HTML = 50, 500, 2_000_000
SETTLE_MILLISECONDS = 5000
_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_FLAGS = (
    "--disable-gpu",
    "--disable-sync",
    "--autofill-server-url=about:blank",  # Or Chromium would tell Google of each form that it meets.
    # These close the ways around the proxy: UDP, and any name that Chromium would look up for itself.
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
_INHERITED = ("PATH", "HOME", "LANG", "TMPDIR", "LD_LIBRARY_PATH", "FONTCONFIG_PATH")
_LOAD_LAZY_IMAGES = "document.querySelectorAll('img[loading=lazy]').forEach(image => image.loading = 'eager')"


class NoBrowser(Exception):
    """Chromium is missing or does not start. The message says how to mend that."""


@dataclass
class Shot:
    """What the browser saw at one URL."""

    url: str
    failure: str | None = None
    """Why there is no image."""
    status: int = 0
    image: bytes = field(default=b"", repr=False)
    """A JPEG of the whole page."""
    html: str = field(default="", repr=False)
    errors: list[tuple[str, str, str]] = field(default_factory=list)
    """The source, URL and text of each console error."""
    loads: list[tuple[str, str]] = field(default_factory=list)
    """The tag (`page`, `script` or `iframe`) and URL of all code that ran as the page, or was framed by it."""


def why_no_browser(installation: Installation) -> str | None:
    """None if this machine can take screenshots, or else what to install."""
    if importlib.util.find_spec("playwright") is None:
        return "Screenshots need Playwright on the worker: pip install 'siteops[captures]'."
    if chromium_path(installation) is None:
        return "Screenshots need Chromium on the worker: install the package chromium, or set SITEOPS_CHROMIUM_PATH."
    return None


def chromium_path(installation: Installation) -> str | None:
    chosen = installation.configured(CaptureSettings).chromium_path
    return next(filter(None, map(shutil.which, [chosen] if chosen else _PROGRAMS)), None)


def take_screenshots(
    installation: Installation,
    urls: Sequence[str],
    *,
    login: tuple[str, str] | None = None,
    cancelled: threading.Event | None = None,
) -> list[Shot]:
    """One shot for each URL, or `NoBrowser`. `login` is for basic authentication, and goes only to the URL's origin."""
    if reason := why_no_browser(installation):
        raise NoBrowser(reason)
    with installation.part(_browser_slots):
        return asyncio.run(_browse(installation, urls, login, cancelled or threading.Event()))


def _browser_slots(installation: Installation) -> threading.Semaphore:
    return threading.Semaphore(installation.configured(CaptureSettings).capture_browsers)


async def _browse(
    installation: Installation, urls: Sequence[str], login: tuple[str, str] | None, cancelled: threading.Event
) -> list[Shot]:
    from playwright.async_api import Error, async_playwright

    async with async_playwright() as playwright:
        try:
            browser = await playwright.chromium.launch(
                executable_path=chromium_path(installation),
                args=_FLAGS,
                chromium_sandbox=installation.configured(CaptureSettings).chromium_sandbox and os.geteuid() != 0,
                env={name: os.environ[name] for name in _INHERITED if name in os.environ},
            )
        except Error as error:
            advice = "Where its sandbox cannot work, set SITEOPS_CHROMIUM_SANDBOX=false."
            raise NoBrowser(f"Chromium did not start ({_first_line(error)}). {advice}") from None
        shots = []
        async with browser:
            for url in urls:
                if cancelled.is_set():
                    raise Cancelled("Cancelled.")
                shots.append(await _shoot(installation, browser, url, login))
        return shots


async def _shoot(installation: Installation, browser: "Browser", url: str, login: tuple[str, str] | None) -> Shot:
    from playwright.async_api import Error

    if not url.lower().startswith(("http://", "https://")):
        return Shot(url, "The URL must start with http:// or https://.")
    shot, seconds = Shot(url), installation.configured(CaptureSettings).capture_page_seconds
    async with guarding_proxy(installation.settings.allow_private_hosts) as proxy:
        try:
            async with await browser.new_context(
                # Chromium goes straight to loopback and link-local addresses unless it is told not to.
                proxy={"server": proxy.url, "bypass": "<-loopback>"},
                http_credentials=_credentials(url, login),
                viewport={"width": WIDTH, "height": HEIGHT},
                reduced_motion="reduce",
                accept_downloads=False,
            ) as context:
                context.set_default_timeout(0)
                page = await context.new_page()
                await asyncio.wait_for(_photograph(page, shot), seconds)
        except TimeoutError:
            shot.failure = f"The page was not ready after {seconds:g} seconds."
        except (Error, ValueError) as error:
            reason = next(iter(proxy.failures.values()), None) if "ERR_SOCKS" in str(error) else None
            shot.failure = f"The page did not load: {reason or _first_line(error)}"
    return shot


def _credentials(url: str, login: tuple[str, str] | None) -> "HttpCredentials | None":
    parts = urlsplit(url)
    origin = f"{parts.scheme}://{parts.netloc}"
    return {"username": login[0], "password": login[1], "origin": origin} if login else None


async def _photograph(page: "Page", shot: Shot) -> None:
    from playwright.async_api import TimeoutError as NeverQuiet

    _listen(page, shot)
    response = await page.goto(shot.url, wait_until="domcontentloaded")
    shot.status = response.status if response else 0
    await page.evaluate(_LOAD_LAZY_IMAGES)
    with suppress(NeverQuiet):
        await page.wait_for_load_state("networkidle", timeout=SETTLE_MILLISECONDS)
    shot.html = storable(str(await page.evaluate(f"document.documentElement.outerHTML.slice(0, {MOST_HTML})")))
    shot.image = await page.screenshot(
        type="jpeg",
        quality=80,
        full_page=True,
        clip={"x": 0, "y": 0, "width": WIDTH, "height": MOST_HEIGHT},
        animations="disabled",
    )


def _listen(page: "Page", shot: Shot) -> None:
    def note_error(source: str, url: str, text: str) -> None:
        error = source, storable(url[:500]), storable(text[:500])
        # Chromium asks for the icon unbidden, and at a time of its own choosing.
        if len(shot.errors) < MOST_ERRORS and error not in shot.errors and not url.endswith("/favicon.ico"):
            shot.errors.append(error)

    def note_load(request: "Request") -> None:
        if request.is_navigation_request():
            parent = request.frame.parent_frame
            tag = "page" if parent is None else "iframe" if parent is page.main_frame else None
        else:
            tag = "script" if request.resource_type == "script" and request.frame is page.main_frame else None
        if tag and len(shot.loads) < MOST_LOADS:
            shot.loads.append((tag, storable(request.url[:500])))

    def note_exception(error: "Error") -> None:
        # Chromium adds this word for a script of another origin.
        note_error("exception", shot.url, f"{error.name}: {error.message}".removeprefix("Uncaught "))

    page.on("request", note_load)
    page.on("pageerror", note_exception)
    page.on(
        "console",
        lambda said: note_error("console", said.location["url"], said.text) if said.type == "error" else None,
    )


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0][:300]
