"""A snapshot's link, and how long the zip behind it is kept."""

from datetime import timedelta

from pydantic import Field
from sqlalchemy import delete

from siteops_core.backups.zips.models import Snapshot, file_key
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.file_store import FileStore
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import recurring
from siteops_core.base.settings import SettingsGroup
from siteops_core.base.stored_values import api_url

LINK_LIFE = timedelta(hours=24)


class SnapshotSettings(SettingsGroup):
    """Snapshots"""

    snapshot_keep_days: int = Field(default=90, ge=1, le=36_500)
    """How many days a snapshot is kept after its last link has expired."""


def link_of(ctx: Context, snapshot: Snapshot) -> str:
    name = snapshot.snapshot_name.removesuffix(".zip")
    return api_url(ctx, f"/site/{snapshot.site_id}/snapshots/{snapshot.snapshot_id}-{snapshot.token}/{name}")


@recurring("delete-old-snapshots", every=timedelta(days=1))
def delete_old_snapshots(installation: Installation) -> None:
    """Delete snapshots that nobody has asked a link for in a long time."""
    oldest = now() - timedelta(days=installation.configured(SnapshotSettings).snapshot_keep_days)
    with installation.writing() as ctx:
        old = delete(Snapshot).where(Snapshot.expires_at < oldest)
        deleted = ctx.db.execute(old.returning(Snapshot.site_id, Snapshot.snapshot_name)).all()
    for site_id, name in deleted:
        installation.part(FileStore).delete(file_key(site_id, name))
