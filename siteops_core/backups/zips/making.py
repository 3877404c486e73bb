"""Making a snapshot from the site as it is now."""

import secrets
from collections.abc import Iterator, Sequence

from siteops_core.backups.capturing import captured
from siteops_core.backups.contents import DATABASE_PATH, Contents
from siteops_core.backups.places import BACKUP
from siteops_core.backups.zipping import write_zip
from siteops_core.backups.zips.models import file_key
from siteops_core.backups.zips.schemas import Filter, SnapshotInputs
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.file_store import FileStore
from siteops_core.jobs.commands.named import site_command
from siteops_core.jobs.models import Job
from siteops_core.jobs.operations import operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Failed, Work
from siteops_core.organization.users.identity import current_user
from siteops_core.sites.models import Environment
from siteops_core.wordpress.transfer.trees import File, is_within

# Other ingest clients count their snapshots from 1, so ours take random ids far above theirs.
_OUR_IDS = range(10**12, 10**15)
_FOLDERS = {
    "themes": ("themes",),
    "uploads": ("uploads",),
    "plugins": ("plugins", "mu_plugins"),
    "everything-else": ("root", "core", "content"),
}
"""What each filter takes, by the names in a `Layout`. The first that holds a file counts."""


@site_command("snapshot")
def start_snapshot(ctx: Context, targets: Sequence[Environment], inputs: SnapshotInputs) -> Job:
    """Make a zip of the site, and mail a link to the address in `value`."""
    inputs.value = inputs.value or current_user(ctx).email
    return start_job(ctx, make_snapshot, inputs, targets)


@operation("snapshot", locks=[BACKUP], repeatable=True)
def make_snapshot(work: Work, inputs: SnapshotInputs) -> None:
    environment, began = work.environment, now()
    name = f"{environment.site.site[:100]}-{began:%Y-%m-%d-%H%M%S}-{secrets.token_hex(3)}.zip"
    key = file_key(environment.site_id, name)
    with captured(work, environment) as capture:
        if not (files := list(_chosen(capture.contents, inputs.filters))):
            raise Failed(f"The site has nothing that matches the filters {', '.join(inputs.filters)}.")
        for fault in capture.faults:
            work.say(fault)
        folders = [name for kind, names in _FOLDERS.items() for name in names if kind in (inputs.filters or _FOLDERS)]
        count = write_zip(work, key, capture.contents, capture.folder, files, capture.contents.zip_comment(folders))
    stored = work.installation.part(FileStore).find(key)
    snapshot = {
        "snapshot_id": secrets.choice(_OUR_IDS),
        "user_id": work.caller.user_id or 0,
        "snapshot_name": name,
        "storage": stored.size if stored else 0,
        "email": inputs.value,
        "notes": inputs.notes,
        "token": secrets.token_hex(16),
        "created_at": began,
    }
    work.report("snapshot-add", snapshot)
    work.say(f"Snapshot {name} holds {count:,} files. Its link goes to {inputs.value}.")


def _chosen(contents: Contents, filters: Sequence[Filter]) -> Iterator[tuple[str, File]]:
    kinds = [("database", DATABASE_PATH)]
    if layout := contents.layout:
        kinds += [(kind, contents.path_of(getattr(layout, name))) for kind, names in _FOLDERS.items() for name in names]
    for path, file in contents.files():
        kind = next((kind for kind, folder in kinds if is_within(path, folder)), "everything-else")
        if not filters or kind in filters:
            yield path, file
