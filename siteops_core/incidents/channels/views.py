from datetime import timedelta
from typing import Annotated

from pydantic import Field, StringConstraints
from sqlalchemy import func, select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict, Invalid, NotFound, Problem
from siteops_core.base.schemas import Done, Ids, Input, Name, Reply
from siteops_core.base.stored_values import public_url
from siteops_core.base.web.endpoints import Lookup, Trait, endpoint, finder
from siteops_core.incidents.alerts import require_kinds
from siteops_core.incidents.channels.models import Channel
from siteops_core.incidents.channels.sending import send
from siteops_core.organization.accounts.access import reach_account
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record
from siteops_core.organization.alerts.models import Urgency
from siteops_core.organization.users.models import User
from siteops_core.organization.users.throttle import Limit
from siteops_core.providers.drivers import operator_driver
from siteops_core.providers.registry import Registry
from siteops_core.sdk import Channels, Notice, VendorRefused

MOST_FOR_A_USER = 20
Address = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
Names = Annotated[list[Name], Field(max_length=100)]


class Routing(Input):
    """An alert must pass each of these. An empty list lets all pass."""

    severity: Urgency = Urgency.HIGH
    """The least that is sent."""
    kinds: Names = []
    account_ids: Ids = []
    labels: Names = []


class NewChannel(Routing):
    name: Name
    address: Address
    """A webhook's URL, or an Apprise address. It is never shown again."""
    provider: Name = "apprise"


class ChannelChange(Routing):
    ignored = ("channel_id", "user_id", "provider", "error")

    name: Name = ""
    address: Address = ""


class ShownChannel(Reply):
    channel_id: int
    user_id: int
    name: str
    provider: str
    severity: Urgency
    kinds: list[str]
    account_ids: list[int]
    labels: list[str]
    error: str
    """Why the last message was not taken."""


@finder("channel_id")
def find_channel(ctx: Context, lookup: Lookup) -> Channel:
    if (channel := ctx.db.get(Channel, lookup.id)) and (ctx.caller.is_admin or channel.user_id == ctx.caller.user_id):
        return channel
    raise NotFound(f"There is no channel {lookup.id}.")


@endpoint("GET", "/channels", needs=Right.LOGIN, traits=Trait.SECRET)
def list_channels(ctx: Context) -> list[ShownChannel]:
    """The caller's alert channels; for an administrator, everyone's."""
    own = select(Channel).filter_by(**({} if ctx.caller.is_admin else {"user_id": ctx.caller.user_id}))
    return [ShownChannel.model_validate(each) for each in ctx.db.scalars(own.order_by(Channel.channel_id))]


@endpoint("POST", "/channels", needs=Right.LOGIN, traits=Trait.GRANTS)
def add_channel(ctx: Context, body: NewChannel) -> ShownChannel:
    """Send the alerts that the caller may see to a chat or a pager."""
    count = ctx.db.scalars(select(func.count()).where(Channel.user_id == ctx.caller.user_id)).one()
    if count >= MOST_FOR_A_USER and not ctx.caller.is_admin:
        raise Conflict(f"You have {count} channels, which is the most. Delete one first.", code="too_many_channels")
    return _saved(ctx, Channel(user_id=ctx.caller.user_id, **body.model_dump()), Action.CREATED)


@endpoint("PUT", "/channels/{channel_id}", needs=Right.LOGIN, traits=Trait.GRANTS)
def update_channel(ctx: Context, channel: Channel, body: ChannelChange) -> ShownChannel:
    """Change a channel. What is left out stays."""
    for name, value in body.model_dump(exclude_unset=True).items():
        setattr(channel, name, value)
    return _saved(ctx, channel, Action.UPDATED)


@endpoint("DELETE", "/channels/{channel_id}", needs=Right.LOGIN)
def delete_channel(ctx: Context, channel: Channel) -> Done:
    """Delete a channel, with the messages that wait for it."""
    record(
        ctx, Subject("channel", channel.channel_id, channel.name), Action.DELETED, f"Deleted the channel {channel.name}"
    )
    ctx.db.delete(channel)
    return Done()


@endpoint("POST", "/channels/{channel_id}/test", needs=Right.LOGIN, calls_out=True)
def send_test_notice(ctx: Context, channel: Channel) -> Done:
    """Send a test message now. If it cannot be delivered, the reply is 502 with the reason."""
    Limit(f"channel tests by {ctx.caller.user_id}", 60, timedelta(hours=1)).spend(ctx)
    notice = Notice(
        title="A test from SiteOps", lines=["Alerts will arrive here."], severity="low", url=public_url(ctx)
    )
    if error := send(ctx, channel, notice):
        ctx.call_out()
        raise Problem(f"The message was not taken. {error}", code="provider_error", status=502)
    return Done()


def _saved(ctx: Context, channel: Channel, action: Action) -> ShownChannel:
    require_kinds(ctx, "kinds", channel.kinds)
    for account_id in channel.account_ids:
        reach_account(ctx, account_id, Right.LOGIN)
    slug = ctx.installation.part(Registry).driver_class(channel.provider, Channels).slug
    is_trusted = ctx.db.get_one(User, channel.user_id).is_admin
    try:
        operator_driver(ctx, Channels, slug=slug).check_address(channel.address, is_trusted=is_trusted)
    except VendorRefused as refusal:
        raise Invalid("address", refusal.words or str(refusal)) from None
    ctx.db.add(channel)
    ctx.db.flush()
    saved = ShownChannel.model_validate(channel)
    subject = Subject("channel", channel.channel_id, channel.name)
    record(ctx, subject, action, f"Saved the channel {channel.name}", new=saved.model_dump(mode="json"))
    return saved
