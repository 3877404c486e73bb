"""Repositories from before there was a recovery key gain it. Their own passwords go on working."""

import random
import time
from datetime import timedelta
from pathlib import Path

import structlog
from sqlalchemy import select

from siteops_core.backups.locations import is_elsewhere
from siteops_core.backups.models import Repository
from siteops_core.backups.programs import Errand
from siteops_core.backups.recovery.key import NAME, recovery_key
from siteops_core.backups.repositories import location_of
from siteops_core.backups.restic import Restic
from siteops_core.base.context import Context
from siteops_core.base.installation import Installation
from siteops_core.base.leases import Lease
from siteops_core.base.recurring import chore
from siteops_core.base.stored_values import stored_value
from siteops_core.jobs.work import Failed

log = structlog.get_logger()
AT_A_TIME = timedelta(minutes=5)


def without_the_key(ctx: Context) -> list[Repository]:
    key, in_use = stored_value(ctx, NAME), select(Repository).where(Repository.is_initialized)
    return [each for each in ctx.db.scalars(in_use) if each.password != key]


@chore(every=timedelta(minutes=15))
def hand_out_the_key(installation: Installation) -> None:
    """A chore, because a repository may lie on one worker's own disk."""
    with installation.reading() as ctx:
        lacking = without_the_key(ctx)
    deadline = time.monotonic() + AT_A_TIME.total_seconds()
    for repository in random.sample(lacking, len(lacking)):  # So that those out of reach do not keep the rest waiting.
        location = location_of(installation, repository)
        if time.monotonic() < deadline and (is_elsewhere(location) or Path(location.removeprefix("local:")).is_dir()):
            try:
                _add_key(installation, repository.repository_id)
            except Failed as error:
                log.warning("a repository could not be given the recovery key", name=repository.name, error=str(error))


def _add_key(installation: Installation, repository_id: int) -> None:
    with Lease(installation, "recovery-key", repository_id) as lease, Errand(installation) as errand:
        with installation.writing() as ctx:
            key, repository = recovery_key(ctx), ctx.db.get_one(Repository, repository_id)
            if repository.password == key or not lease.take(ctx):
                return
        Restic(errand, repository).add_password(key)
        repository.password = key
        Restic(errand, repository).require_open()
        with installation.writing() as ctx:
            ctx.db.get_one(Repository, repository_id).password = key
