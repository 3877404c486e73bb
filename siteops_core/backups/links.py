"""Links to files in the file store that need no login and expire."""

from datetime import timedelta

from pyramid.response import Response

from siteops_core.base.caller import Right
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden
from siteops_core.base.file_store import FileStore
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import recurring
from siteops_core.base.secrets import random_token
from siteops_core.base.signing import sign, signed_value
from siteops_core.base.stored_values import api_url
from siteops_core.base.web.endpoints import endpoint

TEMPORARY = "backup-downloads"
TEMPORARY_LINK_LIFE = timedelta(hours=24)
_PURPOSE = "stored file"


def temporary_key(name: str, folder: str | None = None) -> str:
    """A place for a file that is deleted after two days."""
    return f"{TEMPORARY}/{folder or random_token(24)}/{name}"


def link_to(ctx: Context, key: str, life: timedelta) -> str:
    return api_url(ctx, f"/stored-files/{sign(ctx, _PURPOSE, key, until=now() + life)}")


@endpoint(
    "GET",
    "/stored-files/{file_token}",
    needs=Right.PUBLIC,
    patterns={"file_token": r"[\w.-]+"},
    media_type="application/octet-stream",
)
def get_stored_file(ctx: Context, file_token: str) -> Response:
    """Download a backup's listing, files from a backup, or a shared archive, by the link that was given out."""
    if (key := signed_value(ctx, _PURPOSE, file_token)) is None:
        raise Forbidden("This link is wrong, or has expired.", code="token_invalid")
    store = ctx.installation.part(FileStore)
    if key.endswith(".json"):
        return store.reply(key, "application/json")
    return store.reply(key, "application/zip", key.rpartition("/")[2])


@recurring("delete-backup-downloads", every=timedelta(hours=6))
def delete_old_downloads(installation: Installation) -> None:
    """Delete files that were taken out of backups, once their links have expired."""
    installation.part(FileStore).delete_older(TEMPORARY, now() - 2 * TEMPORARY_LINK_LIFE)
