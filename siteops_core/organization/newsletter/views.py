from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import NotFound
from siteops_core.base.paging import on_page
from siteops_core.base.schemas import Done
from siteops_core.base.web.endpoints import Lookup, endpoint, finder
from siteops_core.organization.newsletter.mailing import mail_subscribers, send, stop_mailing
from siteops_core.organization.newsletter.models import Post
from siteops_core.organization.newsletter.schemas import ListedPost, NewPost, PostChange, PostStatus, Sending, Sent
from siteops_core.organization.newsletter.showing import status_of


@finder("newsletter_id")
def find_post(ctx: Context, lookup: Lookup) -> Post:
    if ctx.caller.is_admin and (post := ctx.db.get(Post, lookup.id)):
        return post
    raise NotFound(f"There is no post {lookup.id}.", code="not_a_post")


@endpoint("GET", "/newsletter", needs=Right.ADMIN)
def list_posts(ctx: Context) -> list[ListedPost]:
    """The newsletter's posts, newest first."""
    posts = on_page(ctx, select(Post).order_by(Post.newsletter_id.desc()))
    return [ListedPost.model_validate(each) for each in ctx.db.scalars(posts)]


@endpoint("POST", "/newsletter", needs=Right.ADMIN)
def write_post(ctx: Context, body: NewPost) -> PostStatus:
    """Write a post."""
    ctx.db.add(post := Post(**dict(body)))
    ctx.db.flush()
    if post.published:
        mail_subscribers(ctx, post)
    return status_of(ctx, post)


@endpoint("GET", "/newsletter/{newsletter_id}", needs=Right.ADMIN)
def get_post(ctx: Context, post: Post) -> PostStatus:
    """A post, how far it has been sent, and the ways to send it."""
    return status_of(ctx, post)


@endpoint("PUT", "/newsletter/{newsletter_id}", needs=Right.ADMIN)
def change_post(ctx: Context, post: Post, body: PostChange) -> PostStatus:
    """Change a post. It is mailed when it is first published, and unpublishing stops any unsent copies."""
    ctx.locked(post)
    for name, value in body.model_dump(exclude_none=True).items():
        setattr(post, name, value)
    if not post.published:
        stop_mailing(ctx, post)
    elif post.mailed_at is None:
        mail_subscribers(ctx, post)
    return status_of(ctx, post)


@endpoint("DELETE", "/newsletter/{newsletter_id}", needs=Right.ADMIN)
def delete_post(ctx: Context, post: Post) -> Done:
    """Delete a post, with the copies that are still unsent."""
    ctx.db.delete(post)
    return Done()


@endpoint("POST", "/newsletter/{newsletter_id}/action", needs=Right.ADMIN)
def send_post(ctx: Context, post: Post, body: Sending) -> Sent:
    """Mail a preview, or mail a published post to all subscribers again."""
    return Sent(message=f"It is on its way to {send(ctx, post, body)}.", status=status_of(ctx, post))
