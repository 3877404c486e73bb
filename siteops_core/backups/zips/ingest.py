from sqlalchemy import select

from siteops_core.backups.zips.links import LINK_LIFE, link_of
from siteops_core.backups.zips.models import Snapshot, file_key
from siteops_core.backups.zips.schemas import PostedSnapshot, SnapshotRecord
from siteops_core.base.clock import as_text, now
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid
from siteops_core.base.file_store import FileStore
from siteops_core.base.mail import Button, Mail, send_mail
from siteops_core.sites.ingest.commands import Answer, Posted, ingest_command
from siteops_core.sites.ingest.site_commands import posted_environment
from siteops_core.sites.models import Environment, Site


@ingest_command("snapshot-add")
def add_snapshot(ctx: Context, site: Site | None, data: PostedSnapshot, posted: Posted) -> Answer:
    environment = posted_environment(ctx, site, posted, data.environment_id)
    if data.site_id not in (None, environment.site_id):
        raise Invalid("site_id", f"environment {environment.environment_id} belongs to another site")
    same_id = select(Snapshot).where(Snapshot.snapshot_id == data.snapshot_id).with_for_update()
    snapshot = ctx.db.scalar(same_id) or Snapshot(snapshot_id=data.snapshot_id, site_id=environment.site_id)
    if snapshot.site_id != environment.site_id:
        raise Invalid("snapshot_id", f"{data.snapshot_id} belongs to another site")
    if snapshot.snapshot_name not in (None, data.snapshot_name):
        raise Invalid("snapshot_id", f"{data.snapshot_id} is taken by {snapshot.snapshot_name}. Use a higher id")
    snapshot.environment_id, snapshot.snapshot_name = environment.environment_id, data.snapshot_name
    snapshot.user_id = data.user_id or snapshot.user_id or 0
    snapshot.storage = data.storage or snapshot.storage or 0
    snapshot.email, snapshot.notes = data.email or snapshot.email or "", data.notes or snapshot.notes or ""
    snapshot.created_at = data.created_at or snapshot.created_at or now()
    snapshot.token, snapshot.expires_at = data.token, data.expires_at or now() + LINK_LIFE
    ctx.db.add(snapshot)
    send_mail(ctx, [snapshot.email], _announcement(ctx, snapshot, environment))
    return Answer(response=f"Stored snapshot {data.snapshot_id}.", snapshot=SnapshotRecord.model_validate(snapshot))


def _announcement(ctx: Context, snapshot: Snapshot, environment: Environment) -> Mail:
    subject, notes = f"Your snapshot of {environment.site.name} is ready", [snapshot.notes] if snapshot.notes else []
    facts = {"Environment": environment.environment}
    if not ctx.installation.part(FileStore).find(file_key(snapshot.site_id, snapshot.snapshot_name)):
        advice = "It is kept where no link of ours can reach it. Ask your host to send you the file."
        return Mail(subject, [*notes, advice], facts | {"File": snapshot.snapshot_name})
    facts["The link works until"] = f"{as_text(snapshot.expires_at)} UTC"
    return Mail(subject, notes, facts, button=Button("Download", link_of(ctx, snapshot)))
