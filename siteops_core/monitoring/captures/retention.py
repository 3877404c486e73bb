"""Deletes old captures, and the images that nothing refers to."""

import time
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import aliased

from siteops_core.base.clock import now
from siteops_core.base.file_store import FileStore
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import recurring
from siteops_core.monitoring.captures.files import ROOT, THUMBNAIL_WIDTHS, file_key, thumbnail_name
from siteops_core.monitoring.captures.models import Capture
from siteops_core.monitoring.captures.settings import CaptureSettings
from siteops_core.sites.models import Environment

REPORT_MAY_TAKE = timedelta(days=7)
"""An image is written before its capture is reported, and the report waits while the service is down."""


@recurring("prune-captures", every=timedelta(days=1))
def prune_captures(installation: Installation) -> None:
    """Delete captures older than CAPTURE_KEEP_DAYS, and the images of those and of erased environments."""
    oldest = now() - timedelta(days=installation.configured(CaptureSettings).capture_keep_days)
    newer = aliased(Capture)
    replaced = select(newer).where(
        newer.environment_id == Capture.environment_id, newer.created_at > Capture.created_at
    )
    with installation.writing() as ctx:
        ctx.db.execute(delete(Capture).where(Capture.created_at < oldest, replaced.exists()))
    store = installation.part(FileStore)
    for name in filter(str.isdecimal, store.folders(ROOT)):
        _sweep(installation, store, int(name))


def _sweep(installation: Installation, store: FileStore, environment_id: int) -> None:
    with installation.reading() as ctx:
        exists = ctx.db.get(Environment, environment_id) is not None
        captures = ctx.db.scalars(select(Capture).where(Capture.environment_id == environment_id)).all()
    if not exists:
        store.delete(f"{ROOT}/{environment_id}")
        return
    names = {image for capture in captures for image in capture.images.values() if image}
    names |= {thumbnail_name(capture.base, width) for capture in captures for width in THUMBNAIL_WIDTHS}
    keys = {file_key(environment_id, name) for name in names}
    for file in store.files(f"{ROOT}/{environment_id}"):
        if file.key not in keys and file.modified_at.timestamp() < time.time() - REPORT_MAY_TAKE.total_seconds():
            store.delete(file.key)
