from sqlalchemy import func, select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import NotFound
from siteops_core.base.schemas import Done
from siteops_core.base.web.endpoints import Lookup, endpoint, finder
from siteops_core.organization.configuration import keyring
from siteops_core.organization.configuration.key_formats import generate_key, read_key
from siteops_core.organization.configuration.key_schemas import KeyChange, KeyDeleted, KeyRecord, KeyToMake, NewKey
from siteops_core.organization.configuration.models import SshKey


@finder("key_id")
def find_key(ctx: Context, lookup: Lookup) -> SshKey:
    if ctx.caller.is_admin and (key := ctx.db.get(SshKey, lookup.id)):
        return key
    raise NotFound(f"There is no key {lookup.id}.")


@endpoint("GET", "/keys", needs=Right.ADMIN)
def list_keys(ctx: Context) -> list[KeyRecord]:
    """The SSH keys, by title."""
    keys = ctx.db.scalars(select(SshKey).order_by(func.lower(SshKey.title), SshKey.key_id))
    return [KeyRecord.model_validate(key) for key in keys]


@endpoint("POST", "/keys", needs=Right.ADMIN)
def create_key(ctx: Context, body: NewKey) -> KeyRecord:
    """Store a private key. The first one becomes the main key."""
    return KeyRecord.model_validate(keyring.add_key(ctx, body.title, read_key(body.key, body.passphrase)))


@endpoint("POST", "/generated-keys", needs=Right.ADMIN)
def make_key(ctx: Context, body: KeyToMake) -> KeyRecord:
    """Make and store an ed25519 key. Put its `public_key` on your servers."""
    return KeyRecord.model_validate(keyring.add_key(ctx, body.title, generate_key()))


@endpoint("PUT", "/keys/{key_id}", needs=Right.ADMIN)
def update_key(ctx: Context, key: SshKey, body: KeyChange) -> KeyRecord:
    """Rename a key, or replace it."""
    keyring.change_key(ctx, key, body.title, read_key(body.key, body.passphrase) if body.key else None)
    ctx.db.flush()
    return KeyRecord.model_validate(key)


@endpoint("DELETE", "/keys/{key_id}", needs=Right.ADMIN)
def delete_key(ctx: Context, key: SshKey) -> KeyDeleted:
    """Delete a key. Sites that named it go back to the main key."""
    keyring.remove_key(ctx, key)
    return KeyDeleted()


@endpoint("PUT", "/keys/{key_id}/primary", needs=Right.ADMIN)
def make_key_primary(ctx: Context, key: SshKey) -> Done:
    """Make this the key for every site that names none."""
    keyring.make_main(ctx, key)
    return Done()
