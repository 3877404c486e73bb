"""Opening an invite's or a password's link changes nothing, since mail scanners open links too. Its form does."""

from pydantic import ValidationError
from pyramid.httpexceptions import HTTPFound
from pyramid.request import Request
from pyramid.response import Response

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import NotFound
from siteops_core.base.schemas import Input
from siteops_core.base.stored_values import api_url
from siteops_core.base.web.endpoints import endpoint
from siteops_core.organization.accounts.inviting import accept, open_invite
from siteops_core.organization.accounts.models import Account
from siteops_core.organization.accounts.schemas import InviteKey
from siteops_core.organization.sign_in.links import LinkId, LinkText, TokenLink
from siteops_core.organization.sign_in.location_checks import confirm
from siteops_core.organization.sign_in.page import Form, Page, dashboard_button, show
from siteops_core.organization.sign_in.passwords import RULE, hash_password
from siteops_core.organization.sign_in.resets import finish_reset, link_holder
from siteops_core.organization.sign_in.schemas import ChosenPassword
from siteops_core.organization.sign_in.sessions import refuse_other_sites, remember_browser, start_session
from siteops_core.organization.sign_in.signing_up import sign_up
from siteops_core.organization.users.identity import holder_of
from siteops_core.organization.users.models import User

HTML = "text/html"
VERIFY_FAILURES = {
    "invalid": "This link has been used, or a newer one was sent. Sign in again to get a new one.",
    "expired": "This link has expired. Sign in again to get a new one.",
}


class PasswordForm(TokenLink):
    password: str = ""


class InviteLink(TokenLink):
    account: LinkId = 0


class InviteForm(InviteLink, PasswordForm):
    pass


class VerifyLink(TokenLink):
    user: LinkId = 0


class Arrival(Input):
    verify: LinkText = ""


@endpoint("GET", "/sign-up", needs=Right.PUBLIC, media_type=HTML)
def show_sign_up(ctx: Context, query: InviteLink) -> Response:
    """The page behind an invite's link."""
    return _invite_page(ctx, query)


@endpoint("POST", "/sign-up", needs=Right.PUBLIC, calls_out=True, media_type=HTML)
def submit_sign_up(ctx: Context, request: Request, body: InviteForm) -> Response:
    """That page's form."""
    refuse_other_sites(ctx, request)
    try:
        offer = open_invite(ctx, key := _key(body))
        if user := holder_of(ctx, offer.email):
            ctx.caller = user.as_caller
            accept(ctx, offer, user)
        elif error := _weakness(body.password):
            return _invite_page(ctx, body, error)
        else:
            sign_up(ctx, request, key, body.password)
    except NotFound as refusal:
        return _dead_link(ctx, refusal.message)
    said = f"You have joined {ctx.db.get_one(Account, offer.account_id).name}, as {offer.email}."
    return show(ctx, Page("You are in", [said], button=dashboard_button(ctx)))


@endpoint("GET", "/set-password", needs=Right.PUBLIC, media_type=HTML)
def show_set_password(ctx: Context, query: TokenLink) -> Response:
    """The page behind the link for a first or a forgotten password."""
    return _password_page(ctx, query.token)


@endpoint("POST", "/set-password", needs=Right.PUBLIC, calls_out=True, media_type=HTML)
def submit_set_password(ctx: Context, request: Request, body: PasswordForm) -> Response:
    """That page's form."""
    refuse_other_sites(ctx, request)
    if error := _weakness(body.password):
        return _password_page(ctx, body.token, error)
    try:
        link_holder(ctx, body.token)
        user = finish_reset(ctx, body.token, hash_password(body.password))
    except NotFound as refusal:
        return _dead_link(ctx, refusal.message)
    remember_browser(ctx, request, user)
    return show(ctx, Page("Your password is set", [f"Sign in as {user.username}."], button=dashboard_button(ctx)))


@endpoint("GET", "/verify-login", needs=Right.PUBLIC, takes_any_field=True, writes=True, status=302, media_type=HTML)
def verify_login(ctx: Context, request: Request, query: VerifyLink) -> Response:
    """Finish a sign-in from a new location, by its mailed link."""
    outcome = confirm(ctx, query.user, query.token)
    if not isinstance(outcome, User):
        return HTTPFound(api_url(ctx, f"/welcome?verify={outcome}"))
    start_session(ctx, request, outcome)
    return HTTPFound(dashboard_button(ctx).url)


@endpoint("GET", "/welcome", needs=Right.PUBLIC, media_type=HTML)
def show_welcome(ctx: Context, query: Arrival) -> Response:
    """Where other mailed links end: the dashboard, or a page that says why a sign-in failed."""
    if query.verify in VERIFY_FAILURES:
        return show(ctx, Page("You are not signed in", [VERIFY_FAILURES[query.verify]], button=dashboard_button(ctx)))
    return HTTPFound(dashboard_button(ctx).url)


def _invite_page(ctx: Context, link: InviteLink, error: str = "") -> Response:
    try:
        offer = open_invite(ctx, _key(link))
    except NotFound as refusal:
        return _dead_link(ctx, refusal.message)
    title = f"Join {ctx.db.get_one(Account, offer.account_id).name}"
    if holder_of(ctx, offer.email):
        return show(ctx, Page(title, [f"You have a login already, as {offer.email}."], Form("Join")))
    page = Page(title, ["Choose a password for your new login."], Form("Sign up", offer.email, error))
    return show(ctx, page, 400 if error else 200)


def _password_page(ctx: Context, token: str, error: str = "") -> Response:
    try:
        user = link_holder(ctx, token)
    except NotFound as refusal:
        return _dead_link(ctx, refusal.message)
    return show(ctx, Page("Choose a password", form=Form("Save", user.username, error)), 400 if error else 200)


def _key(link: InviteLink) -> InviteKey:
    if not (link.account and link.token):
        raise NotFound("This link is not whole. Copy all of it from the mail.")
    return InviteKey.model_construct(account=link.account, token=link.token)


def _weakness(password: str) -> str:
    try:
        ChosenPassword(password=password)
    except ValidationError:
        return f"The password must have {RULE}."
    return ""


def _dead_link(ctx: Context, reason: str) -> Response:
    return show(ctx, Page("This link does not work", [reason]), 404)
