"""What users do to their own record."""

from markdown_it import MarkdownIt
from pydantic_core import to_json
from pyramid.request import Request
from pyramid.response import Response

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.stored_values import api_url
from siteops_core.base.templates import render
from siteops_core.base.web.admission import refusal
from siteops_core.base.web.endpoints import Endpoint, Trait, endpoint
from siteops_core.base.web.openapi import openapi_document
from siteops_core.base.web.replies import download, json_reply
from siteops_core.organization.sign_in.confirming import confirm_identity
from siteops_core.organization.sign_in.sessions import current_session
from siteops_core.organization.users.changing import change_profile
from siteops_core.organization.users.identity import current_user
from siteops_core.organization.users.preferences import prefer
from siteops_core.organization.users.schemas import (
    DocsQuery,
    LegacyUi,
    Me,
    Profile,
    ProfileChange,
    ProfileChanged,
    Subscribed,
    Switch,
)
from siteops_core.organization.users.showing import me


@endpoint("GET", "/me", needs=Right.LOGIN, traits=Trait.BY_SITE | Trait.ANY_SCOPE)
def get_me(ctx: Context) -> Me:
    """The signed-in user."""
    return me(ctx)


@endpoint("PUT", "/me/profile", needs=Right.LOGIN, calls_out=True, traits=Trait.GRANTS)
def update_profile(ctx: Context, request: Request, body: ProfileChange) -> ProfileChanged:
    """Change one's own name, address or password. A new password ends all other browser sessions."""
    user = current_user(ctx)
    if body.new_password or body.email not in (None, user.email):
        confirm_identity(ctx, body)
    change_profile(ctx, user, body, current_session(ctx, request))
    return ProfileChanged(profile=Profile.model_validate(user))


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


@endpoint("GET", "/me/api-docs", needs=Right.LOGIN, media_type="text/markdown", traits=Trait.BY_SITE | Trait.ANY_SCOPE)
def get_api_docs(ctx: Context, query: DocsQuery) -> Response:
    """The routes that the caller may use, as Markdown."""
    paths = ctx.installation.part(openapi_document)["paths"]
    operations = [
        {"method": each.method, "path": each.path, **paths[each.path][each.method.lower()]}
        for each in sorted(ctx.installation.declared.all(Endpoint), key=lambda each: (each.path, each.method))
        if not refusal(ctx.caller, each)
    ]
    text = render("organization/users/api_docs.md", root=api_url(ctx), operations=operations)
    if query.format == "html":
        return json_reply(to_json({"html": MarkdownIt("js-default").render(text)}))
    return download([text.encode()], "text/markdown; charset=utf-8", "api-docs.md")
