"""The pages behind the links that confirm an address and that change a subscription."""

from pyramid.response import Response

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.mail import Button
from siteops_core.base.secrets import same_secret
from siteops_core.base.web.endpoints import endpoint
from siteops_core.organization.sign_in.links import LinkId, LinkText, TokenLink
from siteops_core.organization.sign_in.page import Form, Page, show
from siteops_core.organization.users.changing import claimant, confirm_email
from siteops_core.organization.users.models import User
from siteops_core.organization.users.preferences import prefer, subscription_link, subscription_token

DEAD_LINK = Page("This link does not work", ["It is not whole, or no longer valid."])


class SubscriptionLink(TokenLink):
    id: LinkId = 0
    email: LinkText = ""
    action: LinkText = "unsubscribe"


@endpoint("GET", "/email/subscription", needs=Right.PUBLIC, writes=True, media_type="text/html")
def change_subscription(ctx: Context, query: SubscriptionLink) -> Response:
    """Subscribe or unsubscribe by the link in a newsletter."""
    user = ctx.db.get(User, query.id)
    is_valid = user and same_secret(query.token, subscription_token(ctx, user))
    if not (user and is_valid and query.action in ("subscribe", "unsubscribe")):
        return show(ctx, DEAD_LINK)
    prefer(ctx, user.user_id, email_subscriber=query.action == "subscribe")
    if query.action == "subscribe":
        undo = Button("Unsubscribe", subscription_link(ctx, user, "unsubscribe"))
        return show(ctx, Page("You are subscribed", [f"{user.email} will get the newsletter."], button=undo))
    undo = Button("Subscribe again", subscription_link(ctx, user, "subscribe"))
    return show(ctx, Page("You are unsubscribed", [f"{user.email} will get no more newsletters."], button=undo))


@endpoint("POST", "/email/subscription", needs=Right.PUBLIC, takes_any_field=True, media_type="text/html")
def change_subscription_by_button(ctx: Context, query: SubscriptionLink) -> Response:
    """The same link, as a mail client's unsubscribe button calls it (RFC 8058). The body is ignored."""
    return change_subscription(ctx, query)


@endpoint("GET", "/confirm-email", needs=Right.PUBLIC, media_type="text/html")
def show_email_confirmation(ctx: Context, query: TokenLink) -> Response:
    """The page behind the link that confirms a changed address."""
    if (user := claimant(ctx, query.token)) is None:
        return show(ctx, DEAD_LINK, 404)
    said = f"Confirm only if you are the user {user.username}. Invites to {user.email} will go to that user."
    return show(ctx, Page("Confirm your address", [said], Form("Confirm")))


@endpoint("POST", "/confirm-email", needs=Right.PUBLIC, media_type="text/html")
def submit_email_confirmation(ctx: Context, body: TokenLink) -> Response:
    """That page's form."""
    if (user := confirm_email(ctx, body.token)) is None:
        return show(ctx, DEAD_LINK, 404)
    return show(ctx, Page("Your address is confirmed", [f"{user.email} belongs to {user.username}."]))
