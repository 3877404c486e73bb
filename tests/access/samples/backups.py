"""Backups, snapshots and the archive."""

from siteops_core.base.caller import Right
from tests.access import Sample, record
from tests.harness.backups import add_backup_row

record("backup_id", Right.SITES)(lambda tenant: add_backup_row(tenant.siteops, tenant["environment_id"]))


@record("snapshot_id", Right.SITES)
def snapshot(tenant):
    site = tenant.site
    posted = {"snapshot_id": 9000 + site.site_id, "environment_id": site.environment_id, "token": "a" * 32}
    tenant.siteops.ingest("snapshot-add", site.site_id, posted | {"snapshot_name": f"{tenant.mark(Right.SITES)}.zip"})
    return posted["snapshot_id"]


_WRONG_LINK = {"site_number": "{site_id}", "snapshot_number": "{snapshot_id}", "snapshot_token": "b" * 32}
SAMPLES = {
    "POST /sites/{site_id}/backup": Sample({"settings": {"active": False}}),
    "POST /sites/{site_id}/{environment}/backups/{backup_id}/restore": Sample({"async": True}),
    "POST /sites/{site_id}/backup-exclusions": Sample({"paths": ["videos"]}),
    "POST /sites/{site_id}/{environment}/restore-drill": Sample({"async": True}),
    "POST /recovery/key": Sample(),
    "POST /recovery/backup": Sample({"async": True}),
    "POST /erased-environments/purge": Sample({"environment_ids": [1], "async": True}, answers=404),
    "GET /stored-files/{file_token}": Sample(path={"file_token": "forged.token"}, answers=403),
    "GET /site/{site_number}/snapshots/{snapshot_number}-{snapshot_token}/{snapshot_name}": Sample(
        path=_WRONG_LINK | {"snapshot_name": "site"}, answers=403
    ),
}
