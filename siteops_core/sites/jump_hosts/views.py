from sqlalchemy import delete, select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid, NotFound
from siteops_core.base.paging import on_page
from siteops_core.base.schemas import Done, Ids, Input, OptionalId, Reply, Text
from siteops_core.base.web.endpoints import Lookup, Trait, endpoint, finder
from siteops_core.organization.accounts.members import require_accounts
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.organization.configuration.key_formats import fingerprint
from siteops_core.sites.details import known_key
from siteops_core.sites.environments import take_offered_key
from siteops_core.sites.fields import Address, Password, Port
from siteops_core.sites.jump_hosts.models import JumpHost, JumpRoute
from siteops_core.sites.jump_hosts.routing import route
from siteops_core.sites.models import Environment
from siteops_core.sites.schemas import HostKeyChoice


class JumpHostChange(Input):
    """A new one needs `address` and `username`. In a change, what is left out stays."""

    address: Address = ""
    port: Port = 22
    username: Text = ""
    password: Password = ""
    key: OptionalId = None
    """The id of the SSH key to log in with. By default the main key."""
    account_ids: Ids = []
    """The accounts whose sites are reached through it."""
    environment_ids: Ids = []
    """The environments that are, whatever their account."""


class JumpHostRecord(Reply):
    jump_host_id: int
    address: str
    port: int
    username: str
    key: int | None
    account_ids: list[int]
    environment_ids: list[int]
    host_key_fingerprint: str
    offered_host_key_fingerprint: str
    """What it shows in place of its pinned key, until an administrator accepts that."""


@finder("jump_host_id")
def find_jump_host(ctx: Context, lookup: Lookup) -> JumpHost:
    if ctx.caller.is_admin and (host := ctx.db.get(JumpHost, lookup.id)):
        return host
    raise NotFound(f"There is no jump host {lookup.id}.")


@endpoint("GET", "/jump-hosts", needs=Right.ADMIN)
def list_jump_hosts(ctx: Context) -> list[JumpHostRecord]:
    """The jump hosts, with what is reached through each."""
    hosts = on_page(ctx, select(JumpHost).order_by(JumpHost.jump_host_id))
    return [_shown(ctx, each) for each in ctx.db.scalars(hosts).all()]


@endpoint("POST", "/jump-hosts", needs=Right.ADMIN, traits=Trait.GRANTS)
def add_jump_host(ctx: Context, body: JumpHostChange) -> JumpHostRecord:
    """Add a server through which some accounts' or environments' sites are reached."""
    return _save(ctx, JumpHost(address="", port=22, username=""), body, Action.CREATED)


@endpoint("PUT", "/jump-hosts/{jump_host_id}", needs=Right.ADMIN, traits=Trait.GRANTS)
def change_jump_host(ctx: Context, host: JumpHost, body: JumpHostChange) -> JumpHostRecord:
    """Change a jump host's login, or which sites use it. After a change of address, its host key is learnt again."""
    return _save(ctx, ctx.locked(host), body, Action.UPDATED)


@endpoint("DELETE", "/jump-hosts/{jump_host_id}", needs=Right.ADMIN)
def delete_jump_host(ctx: Context, host: JumpHost) -> Done:
    """Forget a jump host."""
    record(ctx, host.subject, Action.DELETED, f"Deleted the jump host {host.address}")
    ctx.db.delete(host)
    return Done()


@endpoint("POST", "/jump-hosts/{jump_host_id}/host-key", needs=Right.ADMIN)
def accept_jump_host_key(ctx: Context, host: JumpHost, body: HostKeyChoice) -> Done:
    """Accept the host key that a jump host now shows, so that work behind it goes on."""
    old, new = take_offered_key(ctx.locked(host), host.address, body.fingerprint)
    said = f"Accepted a new host key for the jump host {host.address}"
    record(ctx, host.subject, Action.ACCEPTED_HOST_KEY, said, old=old, new=new)
    return Done()


def _save(ctx: Context, host: JumpHost, body: JumpHostChange, action: Action) -> JumpHostRecord:
    sent, server = body.sent(), (host.address, host.port)
    for name in sent.keys() & {"address", "port", "username", "password"}:
        setattr(host, name, sent[name])
    for name in ("address", "username"):
        if not getattr(host, name):
            raise Invalid(name, "is required", code="rest_missing_callback_param")
    if (host.address, host.port) != server:
        host.host_key = host.offered_host_key = ""
    if "key" in sent:
        host.key_id = known_key(ctx, body.key)
    require_accounts(ctx, "account_ids", *body.account_ids)
    known = select(Environment.environment_id).where(Environment.environment_id.in_(body.environment_ids))
    if unknown := set(body.environment_ids).difference(ctx.db.scalars(known)):
        raise Invalid("environment_ids", f"there is no environment {min(unknown)}")
    ctx.db.add(host)
    ctx.db.flush()
    for by in ("account_id", "environment_id"):
        if f"{by}s" in sent:
            own = delete(JumpRoute).filter_by(jump_host_id=host.jump_host_id)
            ctx.db.execute(own.where(getattr(JumpRoute, by).is_not(None)))
            route(ctx, host, by, sent[f"{by}s"])
    record(ctx, host.subject, action, f"Saved the jump host {host.address}", fields=sorted(sent))
    ctx.db.flush()
    return _shown(ctx, host)


def _shown(ctx: Context, host: JumpHost) -> JumpHostRecord:
    routes = ctx.db.scalars(select(JumpRoute).filter_by(jump_host_id=host.jump_host_id)).all()
    return JumpHostRecord(
        jump_host_id=host.jump_host_id,
        address=host.address,
        port=host.port,
        username=host.username,
        key=host.key_id,
        account_ids=sorted(each.account_id for each in routes if each.account_id),
        environment_ids=sorted(each.environment_id for each in routes if each.environment_id),
        host_key_fingerprint=host.host_key and fingerprint(host.host_key),
        offered_host_key_fingerprint=host.offered_host_key and fingerprint(host.offered_host_key),
    )
