"""Hands messages to a channel's driver, in order, and again until it takes them."""

from collections.abc import Iterator, Mapping
from datetime import timedelta

from pydantic_core import to_json
from sqlalchemy import select, update

from siteops_core.base.caller import Right
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.deferring import deferred, retry_at
from siteops_core.base.errors import Problem
from siteops_core.base.fetching import FetchFailed, fetch
from siteops_core.base.leases import Lease
from siteops_core.incidents.channels.models import Channel, ChannelMessage
from siteops_core.organization.alerts.kinds import Finding, condition
from siteops_core.organization.alerts.models import Urgency
from siteops_core.organization.users.models import User
from siteops_core.providers.drivers import operator_driver
from siteops_core.sdk import Channels, Notice, ProviderError, VendorUnavailable

GIVE_UP_AFTER = timedelta(days=1)


def send(ctx: Context, channel: Channel, notice: Notice) -> str:
    """Why it was not taken, which is kept with the channel. It calls out."""

    def post(url: str, body: Mapping[str, object]) -> None:
        headers, allowed = {"Content-Type": "application/json"}, ctx.settings.allow_private_hosts
        try:
            reply = fetch(
                url,
                allowed_hosts=allowed,
                method="POST",
                headers=headers,
                body=to_json(body),
                truncate=True,
                timeout=15,
                max_bytes=500,
                max_redirects=0,
            )
        except FetchFailed as failure:
            raise VendorUnavailable(str(failure)) from None
        if not 200 <= reply.status < 300:
            raise VendorUnavailable(f"The receiver answered with status {reply.status}.")

    error, is_trusted = "", ctx.db.get_one(User, channel.user_id).is_admin
    try:
        driver = operator_driver(ctx, Channels, slug=channel.provider)
        ctx.call_out()
        driver.check_address(channel.address, is_trusted=is_trusted)
        driver.send(channel.address, notice, post)
    except (ProviderError, Problem) as failure:
        error = str(failure)
    ctx.db.execute(update(Channel).filter_by(channel_id=channel.channel_id).values(error=error))
    return error


@deferred("channel", ChannelMessage.due_at, by=ChannelMessage.channel_id)
def deliver_messages(lease: Lease, channel_id: int) -> None:
    own = select(ChannelMessage).filter_by(channel_id=channel_id).order_by(ChannelMessage.message_id)
    with lease.installation.calling_out() as ctx:
        for message in ctx.db.scalars(own).all():
            error = send(ctx, ctx.db.get_one(Channel, channel_id), Notice(**message.notice))
            if error and now() - message.created_at < GIVE_UP_AFTER:
                due_at, message.failures = retry_at(message.failures, longest=600), message.failures + 1
                for each in ctx.db.scalars(own).all():
                    each.due_at = due_at
                return
            ctx.db.delete(message)


@condition(
    "channel", "An alert channel is failing", Urgency.HIGH, needs=Right.ADMIN, of_environments=False, mails_itself=True
)
def failing_channels(ctx: Context, _: int | None) -> Iterator[Finding]:
    has_waited = select(ChannelMessage.channel_id).where(ChannelMessage.failures > 2)
    for each in ctx.db.scalars(select(Channel).join(User).where(User.is_admin, Channel.channel_id.in_(has_waited))):
        yield Finding(key=str(each.channel_id), name=each.name, summary=each.error)
