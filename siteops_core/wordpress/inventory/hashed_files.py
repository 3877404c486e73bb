"""Keeps the rows of hashed files in step with what a collector reported."""

import re
from itertools import islice

from sqlalchemy import delete, insert

from siteops_core.base.context import Context
from siteops_core.base.events import subscriber
from siteops_core.wordpress.inventory.ingest import DetailsChanged
from siteops_core.wordpress.inventory.models import HashedFile
from siteops_core.wordpress.inventory.readings import MOST_PATHS

_IS_CORE = {"core_file_hashes": True, "loose_file_hashes": False}
_SHA256 = re.compile(r"[0-9a-f]{64}")


@subscriber
def store_hashed_files(ctx: Context, event: DetailsChanged) -> None:
    environment_id = event.environment.environment_id
    for key in event.keys.intersection(_IS_CORE):
        reported, is_core = event.environment.details[key], _IS_CORE[key]
        rows = [
            {"environment_id": environment_id, "is_core": is_core, "path": _indexable(path), "hash": digest}
            for path, digest in islice(reported.items() if isinstance(reported, dict) else (), MOST_PATHS)
            if isinstance(digest, str) and _SHA256.fullmatch(digest)
        ]
        db = ctx.db.connection()
        db.execute(delete(HashedFile).where(HashedFile.environment_id == environment_id, HashedFile.is_core == is_core))
        if rows:
            db.execute(insert(HashedFile), rows)


def _indexable(path: str) -> str:
    """PostgreSQL refuses an index entry of much over 2,000 bytes, and that would cost the whole sync."""
    return path.encode()[:2000].decode(errors="ignore")
