"""Dropping old quicksaves, and bringing those of the data folder into the file store's bucket."""

from datetime import timedelta

import structlog
from sqlalchemy import delete, select, update

from siteops_core.backups.quicksaves.history import hashes_of
from siteops_core.backups.quicksaves.models import Quicksave
from siteops_core.backups.quicksaves.repository import Repository, local_repositories
from siteops_core.backups.settings import BackupsSettings
from siteops_core.base.clock import now
from siteops_core.base.file_store import FileStore
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import chore
from siteops_core.jobs.work import Failed, Work

log = structlog.get_logger()
GRACE = timedelta(days=30)
"""Dropping any rewrites the whole history, so a month's worth goes at a time."""


def apply_retention(work: Work) -> None:
    """The newest of the old ones stays, as it is what the site was when the kept time begins."""
    own = Quicksave.environment_id == (environment_id := work.environment.environment_id)
    since = now() - timedelta(days=work.installation.configured(BackupsSettings).quicksave_keep_days)
    with work.writing() as ctx:
        old = select(Quicksave.quicksave_id, Quicksave.created_at).where(own, Quicksave.created_at < since)
        rows = ctx.db.execute(old.order_by(Quicksave.quicksave_id)).all()
        if has_expired := len(rows) > 1 and rows[0].created_at < since - GRACE:
            first_kept = rows[-1].quicksave_id
            ctx.db.execute(delete(Quicksave).where(own, Quicksave.quicksave_id < first_kept))
            ctx.db.execute(update(Quicksave).filter_by(quicksave_id=first_kept).values(previous_hash=None))
        kept = hashes_of(ctx, environment_id)
    repository = Repository(work.installation, environment_id)
    if has_expired or repository.is_scattered:
        repository.keep_only(kept)
    if has_expired:
        work.say(f"Dropped {len(rows) - 1:,} quicksaves from before {since:%Y-%m-%d}.")


@chore(every=timedelta(hours=6))
def share_local_histories(installation: Installation) -> None:
    """Those from before there was a bucket, which no other worker could read."""
    if installation.part(FileStore).bucket:
        for environment_id in local_repositories(installation):
            try:
                Repository(installation, environment_id).share_once()
            except Failed as error:
                log.warning("quicksaves could not be uploaded", environment_id=environment_id, error=str(error))
