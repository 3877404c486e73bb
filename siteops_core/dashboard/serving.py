"""The pages that start the dashboard, and the policies that they run under."""

import hashlib
from functools import cache
from pathlib import Path

from pyramid.request import Request
from pyramid.response import Response

from siteops_core.base.templates import render
from siteops_core.organization.configuration.reading import configuration
from siteops_core.organization.sign_in.sessions import Cookie

STATIC = Path(__file__).with_name("static")
A_YEAR = 365 * 86_400
POLICY = {
    "default-src": "'none'",
    "script-src": "'self'",
    "style-src": "'self'",
    "img-src": "'self' data: blob:",
    "connect-src": "'self'",
    "frame-src": "'self'",
    "base-uri": "'none'",
    "form-action": "'none'",
    "frame-ancestors": "'none'",
    # The browser itself then refuses to parse a string as markup, except in widgets/rich_text.js.
    "require-trusted-types-for": "'script'",
    "trusted-types": "inert",
}

_STRIPE = "https://js.stripe.com https://*.js.stripe.com"
CARD_FORM_POLICY = {name: value for name, value in POLICY.items() if "trusted-types" not in name} | {
    "script-src": f"'self' {_STRIPE}",
    "frame-src": f"{_STRIPE} https://hooks.stripe.com",
    "connect-src": "'self' https://api.stripe.com",
}


PREVIEW_POLICY = {
    "default-src": "'none'",
    "script-src": "'self'",
    "style-src": "'unsafe-inline'",
    "img-src": "data:",
    "base-uri": "'none'",
    "form-action": "'none'",
    "frame-ancestors": "'self'",
    # It has no origin, so it reaches neither the session nor the page around it.
    "sandbox": "allow-scripts",
}


@cache
def assets_folder() -> str:
    """Named for its contents, so that browsers may keep the files for good and never mix two releases."""
    digest = hashlib.sha256()
    for file in sorted(STATIC.rglob("*.*")):
        digest.update(file.name.encode() + file.read_bytes())
    return f"assets/{digest.hexdigest()[:12]}"


def show_dashboard(request: Request) -> Response:
    return _page(request, "main.js", POLICY)


def show_card_form(request: Request) -> Response:
    """A page of its own, so that no other page's policy has to allow the processor's script."""
    return _page(request, "card_form.js", CARD_FORM_POLICY)


def show_preview_frame(request: Request) -> Response:
    """The frame in which a report is shown with its own styles."""
    return _under(PREVIEW_POLICY, render("dashboard/preview.html", assets=assets_folder()))


def _page(request: Request, script: str, policy: dict[str, str]) -> Response:
    with request.registry.installation.reading() as ctx:
        html = render(
            "dashboard/page.html",
            brand=configuration(ctx).name,
            api_root=ctx.settings.api_root,
            has_session=Cookie.of(request).holder(ctx) is not None,
            assets=assets_folder(),
            styles=sorted(file.name for file in (STATIC / "styles").iterdir()),
            script=script,
        )
    return _under(policy, html)


def _under(policy: dict[str, str], html: str) -> Response:
    response = Response(html)
    response.headers["Content-Security-Policy"] = "; ".join(f"{name} {value}" for name, value in policy.items())
    response.headers.update({"Cache-Control": "no-store", "Referrer-Policy": "same-origin"})
    return response
