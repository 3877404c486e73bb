"""Copies are queued and written one by one, so that a long list holds no lock and delays no other mail."""

import time

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import delete, exists, func, literal, select

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.base.deferring import deferred
from siteops_core.base.errors import BadRequest, Invalid
from siteops_core.base.leases import Lease
from siteops_core.base.mail import Button, Mail, send_mail
from siteops_core.base.markdown import as_html
from siteops_core.base.schemas import Email
from siteops_core.base.templates import render
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.organization.configuration.reading import configuration
from siteops_core.organization.newsletter.models import Delivery, Post
from siteops_core.organization.newsletter.schemas import Sending
from siteops_core.organization.users.models import Preferences, User
from siteops_core.organization.users.preferences import subscription_link

SECONDS_BETWEEN_COPIES = 0.05
_HAS_COPIES = exists().where(Delivery.newsletter_id == Post.newsletter_id)


def subscriber_count(ctx: Context) -> int:
    return ctx.db.scalars(select(func.count()).where(Preferences.email_subscriber)).one()


def mail_subscribers(ctx: Context, post: Post) -> None:
    """A copy that is still waiting is not queued twice."""
    subscribers = select(literal(post.newsletter_id), Preferences.user_id).where(Preferences.email_subscriber)
    ctx.db.execute(
        upsert(ctx.db, Delivery).from_select(["newsletter_id", "user_id"], subscribers).on_conflict_do_nothing()
    )
    post.mailed_at, post.mailed_to = now(), subscriber_count(ctx)
    record(ctx, post.subject, Action.EXECUTED, f"Sent {post.title} to all subscribers", subscribers=post.mailed_to)


def stop_mailing(ctx: Context, post: Post) -> None:
    dropped = delete(Delivery).filter_by(newsletter_id=post.newsletter_id).returning(Delivery.user_id)
    post.mailed_to = max(0, post.mailed_to - len(ctx.db.scalars(dropped).all()))


def send(ctx: Context, post: Post, wanted: Sending) -> str:
    """Says to whom."""
    if wanted.send_to != "all":
        addresses = _readers_of_a_preview(ctx, wanted)
        for address in addresses:
            send_mail(ctx, [address], _mail(ctx, post, f"[Preview] {post.title}"))
        return ", ".join(addresses)
    if not ctx.locked(post).published:
        raise BadRequest("Publish the post first.", code="not_published")
    if not subscriber_count(ctx):
        raise BadRequest("Nobody has subscribed.", code="no_subscribers")
    mail_subscribers(ctx, post)
    return "all subscribers"


def _readers_of_a_preview(ctx: Context, wanted: Sending) -> list[str]:
    if wanted.send_to == "preview":
        return [ctx.db.get_one(User, ctx.caller.user_id).email]
    if wanted.send_to == "editors":
        return list(ctx.db.scalars(select(User.email).where(User.is_admin).order_by(User.user_id)))
    if wanted.send_to != "custom":
        raise Invalid("send_to", "must be preview, custom, editors or all", code="bad_send_to")
    try:
        return [TypeAdapter(Email).validate_python(wanted.email)]
    except ValidationError:
        raise Invalid("email", "must be an email address", code="bad_email") from None


@deferred("newsletter", Post.mailed_at, by=Post.newsletter_id, where=_HAS_COPIES)
def write_copies(lease: Lease, newsletter_id: int) -> None:
    with lease.installation.reading() as ctx:
        waiting = ctx.db.scalars(select(Delivery.user_id).filter_by(newsletter_id=newsletter_id)).all()
    for user_id in waiting:
        with lease.installation.writing() as ctx:
            claim = delete(Delivery).filter_by(newsletter_id=newsletter_id, user_id=user_id).returning(Delivery.user_id)
            if ctx.db.scalar(claim) and ctx.db.get_one(Preferences, user_id).email_subscriber:
                post, user = ctx.db.get_one(Post, newsletter_id), ctx.db.get_one(User, user_id)
                send_mail(ctx, [user.email], _mail(ctx, post, post.title, subscription_link(ctx, user, "unsubscribe")))
        time.sleep(SECONDS_BETWEEN_COPIES)


def _mail(ctx: Context, post: Post, subject: str, unsubscribe: str = "") -> Mail:
    values = {"brand": configuration(ctx), "title": post.title, "body": as_html(post.body), "unsubscribe": unsubscribe}
    one_click = {"List-Unsubscribe": f"<{unsubscribe}>", "List-Unsubscribe-Post": "List-Unsubscribe=One-Click"}
    return Mail(
        subject,
        [post.body],
        button=Button("Unsubscribe", unsubscribe) if unsubscribe else None,
        html=render("organization/newsletter/post.html", **values),
        headers=one_click if unsubscribe else {},
    )
