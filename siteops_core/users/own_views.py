"""What users do to their own record."""

from typing import Annotated, Any

from markdown_it import MarkdownIt
from pydantic import Field, TypeAdapter, ValidationError
from pydantic_core import to_json
from pyramid.request import Request
from pyramid.response import Response

from siteops_core.auth.users import current_user
from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import BadRequest
from siteops_core.base.stored_values import api_url
from siteops_core.base.templates import render
from siteops_core.base.web.endpoints import endpoint
from siteops_core.base.web.openapi import openapi_document
from siteops_core.base.web.replies import download, json_reply
from siteops_core.sign_in.sessions import current_session
from siteops_core.sites.access import reachable_environments
from siteops_core.sites.models import Environment
from siteops_core.users.changing import change_profile
from siteops_core.users.preferences import prefer
from siteops_core.users.schemas import (
    DocsQuery,
    LegacyUi,
    Me,
    Pin,
    Pinned,
    Profile,
    ProfileChange,
    ProfileChanged,
    Subscribed,
    Switch,
)
from siteops_core.users.showing import me

_PINS: TypeAdapter[list[Pin]] = TypeAdapter(Annotated[list[Pin], Field(max_length=500)])


@endpoint("GET", "/me", needs=Right.LOGIN)
def get_me(ctx: Context) -> Me:
    """The signed-in user."""
    return me(ctx)


@endpoint("PUT", "/me/profile", needs=Right.LOGIN, calls_out=True)
def update_profile(ctx: Context, request: Request, body: ProfileChange) -> ProfileChanged:
    """Change one's own name, address or password. A new password ends all other browser sessions."""
    change_profile(ctx, user := current_user(ctx), body, current_session(ctx, request))
    return ProfileChanged(profile=Profile.model_validate(user))


@endpoint("POST", "/me/pins", needs=Right.LOGIN)
def save_pins(ctx: Context, body: Any) -> Pinned:
    """Replace one's pinned environments with a list of `{site_id, environment_id}`. Those out of reach are dropped."""
    try:
        wanted = dict.fromkeys((pin.site_id, pin.environment_id) for pin in _PINS.validate_python(body))
    except ValidationError:
        raise BadRequest("Send a list of at most 500 {site_id, environment_id}.", code="invalid_data") from None
    named = Environment.environment_id.in_([environment_id for _, environment_id in wanted])
    in_reach = ctx.db.scalars(reachable_environments(ctx.caller).where(named))
    allowed = {(each.site_id, each.environment_id) for each in in_reach}
    pins = [Pin(site_id=pair[0], environment_id=pair[1]) for pair in wanted if pair in allowed]
    prefer(ctx, ctx.caller.user_id, pins=[pin.model_dump() for pin in pins])
    return Pinned(pins=pins)


@endpoint("POST", "/me/legacy-ui", needs=Right.LOGIN)
def choose_legacy_ui(ctx: Context, body: Switch) -> LegacyUi:
    """Store whether one prefers a client's older interface. `GET /me` returns it."""
    prefer(ctx, ctx.caller.user_id, legacy_ui=body.enabled)
    return LegacyUi(legacy_ui=body.enabled)


@endpoint("POST", "/me/email-subscriber", needs=Right.LOGIN)
def choose_newsletter(ctx: Context, body: Switch) -> Subscribed:
    """Subscribe to the newsletter, or stop."""
    prefer(ctx, ctx.caller.user_id, email_subscriber=body.enabled)
    return Subscribed(message="You are subscribed." if body.enabled else "You are unsubscribed.")


@endpoint("GET", "/me/api-docs", needs=Right.LOGIN, media_type="text/markdown")
def get_api_docs(ctx: Context, query: DocsQuery) -> Response:
    """The routes that the caller may use, as Markdown."""
    operations = [
        {"method": method.upper(), "path": path, **operation}
        for path, methods in ctx.installation.part(openapi_document)["paths"].items()
        for method, operation in methods.items()
        if ctx.caller.is_admin or operation["x-needs"] != Right.ADMIN
    ]
    text = render("users/api_docs.md", root=api_url(ctx), operations=operations)
    if query.format == "html":
        return json_reply(to_json({"html": MarkdownIt("js-default").render(text)}))
    return download([text.encode()], "text/markdown; charset=utf-8", "api-docs.md")
