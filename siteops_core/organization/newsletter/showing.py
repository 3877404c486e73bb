"""A post's state, and what can be done with it next."""

from sqlalchemy import func, select

from siteops_core.base.clock import as_text
from siteops_core.base.context import Context
from siteops_core.organization.newsletter.mailing import subscriber_count
from siteops_core.organization.newsletter.models import Delivery, Post
from siteops_core.organization.newsletter.schemas import InputField, ListedPost, Offer, PostStatus, Row


def status_of(ctx: Context, post: Post) -> PostStatus:
    subscribers, route = subscriber_count(ctx), f"/newsletter/{post.newsletter_id}/action"
    waiting = ctx.db.scalars(select(func.count()).where(Delivery.newsletter_id == post.newsletter_id)).one()
    rows = {"Subscribers": subscribers}
    address = InputField(name="email", label="Email address", type="email")
    actions = [
        Offer(label="Send me a preview", route=route, body={"send_to": "preview"}),
        Offer(label="Send a preview to an address", route=route, body={"send_to": "custom"}, fields=[address]),
        Offer(label="Send a preview to the administrators", route=route, body={"send_to": "editors"}),
    ]
    if post.mailed_at:
        summary = f"{'Being sent since' if waiting else 'Sent on'} {as_text(post.mailed_at)} UTC."
        rows |= {"Recipients": post.mailed_to, "Still to send": waiting}
    else:
        summary = "A draft. Publishing it mails every subscriber."
    if post.published and subscribers:
        warning = "Those who already have this post will get it a second time."
        actions.append(
            Offer(label="Send to all again", route=route, body={"send_to": "all"}, confirm=warning, danger=True)
        )
    return PostStatus(
        **dict(ListedPost.model_validate(post)),
        body=post.body,
        summary=summary,
        tone="green" if post.mailed_at and not waiting else "amber",
        rows=[Row(label=label, value=str(value)) for label, value in rows.items()],
        actions=actions,
    )
