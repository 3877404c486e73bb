"""The small pages that mailed links lead to. They need no script."""

from collections.abc import Sequence
from dataclasses import dataclass

from pyramid.response import Response

from siteops_core.base.context import Context
from siteops_core.base.mail import Button
from siteops_core.base.stored_values import public_url
from siteops_core.base.templates import render
from siteops_core.base.web.replies import html_page
from siteops_core.organization.configuration.reading import configuration
from siteops_core.organization.sign_in.passwords import RULE


@dataclass(frozen=True)
class Form:
    """It posts to the page's own address. With a `username`, it asks for that user's new password."""

    submit: str
    username: str = ""
    error: str = ""


@dataclass(frozen=True)
class Page:
    title: str
    paragraphs: Sequence[str] = ()
    form: Form | None = None
    button: Button | None = None


def show(ctx: Context, page: Page, status: int = 200) -> Response:
    response = html_page(
        render("organization/sign_in/page.html", page=page, brand=configuration(ctx), password_rule=RULE)
    )
    response.status_code = status
    response.headers["Content-Security-Policy"] += "; form-action 'self'; frame-ancestors 'none'"
    response.headers.update({"Cache-Control": "no-store", "Referrer-Policy": "same-origin"})
    return response


def dashboard_button(ctx: Context) -> Button:
    return Button("Open the dashboard", f"{public_url(ctx)}/")
