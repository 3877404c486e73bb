"""The stored keys, of which exactly one is the main one."""

from sqlalchemy import select, update

from siteops_core.base.context import Context
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record
from siteops_core.organization.configuration.key_formats import KeyPair, fingerprint
from siteops_core.organization.configuration.models import SshKey


def add_key(ctx: Context, title: str, pair: KeyPair) -> SshKey:
    key = SshKey(user_id=ctx.caller.user_id, title=title, private_key=pair.private, public_key=pair.public)
    key.main = main_key(ctx) is None
    ctx.db.add(key)
    ctx.db.flush()
    _record(ctx, key, Action.CREATED, "Added")
    return key


def change_key(ctx: Context, key: SshKey, title: str | None, pair: KeyPair | None) -> None:
    key.title = title or key.title
    if pair:
        key.private_key, key.public_key = pair.private, pair.public
    _record(ctx, key, Action.UPDATED, "Changed")


def remove_key(ctx: Context, key: SshKey) -> None:
    _record(ctx, key, Action.DELETED, "Deleted")
    ctx.db.delete(key)
    if key.main and (oldest := ctx.db.scalar(select(SshKey).order_by(SshKey.key_id).limit(1))):
        make_main(ctx, oldest)


def make_main(ctx: Context, key: SshKey) -> None:
    ctx.db.execute(update(SshKey).values(main=SshKey.key_id == key.key_id, updated_at=SshKey.updated_at))
    _record(ctx, key, Action.UPDATED, "Chose as the main key")


def main_key(ctx: Context) -> SshKey | None:
    return ctx.db.scalar(select(SshKey).where(SshKey.main).order_by(SshKey.key_id).limit(1))


def _record(ctx: Context, key: SshKey, action: Action, did: str) -> None:
    subject = Subject("key", key.key_id, key.title)
    record(ctx, subject, action, f"{did} the SSH key {key.title}", fingerprint=fingerprint(key.public_key))
