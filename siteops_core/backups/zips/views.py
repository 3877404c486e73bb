import secrets

from pyramid.response import Response
from sqlalchemy import select

from siteops_core.backups.zips.links import LINK_LIFE, link_of
from siteops_core.backups.zips.models import Snapshot, file_key
from siteops_core.backups.zips.schemas import Author, SnapshotLink, SnapshotRecord
from siteops_core.base.caller import Right
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, NotFound
from siteops_core.base.file_store import FileStore
from siteops_core.base.secrets import same_secret
from siteops_core.base.web.endpoints import Lookup, Trait, endpoint, finder
from siteops_core.organization.users.models import User
from siteops_core.sites.models import PRODUCTION, STAGING, Site


@finder("snapshot_id")
def find_snapshot(ctx: Context, lookup: Lookup) -> Snapshot:
    site, snapshot = lookup.parent(Site), ctx.db.get(Snapshot, lookup.id)
    if site and snapshot and snapshot.site_id == site.site_id:
        return snapshot
    raise NotFound("The site has no such snapshot.")


@endpoint("GET", "/site/{site_id}/snapshots", needs=Right.SITES, refusal="token_invalid", traits=Trait.SECRET)
def list_snapshots(ctx: Context, site: Site) -> dict[str, list[SnapshotRecord]]:
    """List the site's snapshots by environment, newest first."""
    names = {each.environment_id: each.environment for each in site.environments}
    listed: dict[str, list[SnapshotRecord]] = {name: [] for name in (PRODUCTION, STAGING, *names.values())}
    with_authors = select(Snapshot, User).outerjoin(User, User.user_id == Snapshot.user_id)
    own = with_authors.where(Snapshot.site_id == site.site_id, Snapshot.environment_id.in_(names))
    for snapshot, user in ctx.db.execute(own.order_by(Snapshot.created_at.desc())):
        shown = SnapshotRecord.model_validate(snapshot)
        if snapshot.user_id:
            shown.user = Author(user_id=snapshot.user_id, name=user.name if user else "A former user")
        listed[names[snapshot.environment_id]].append(shown)
    return listed


@endpoint("GET", "/sites/{site_id}/snapshot-link/{snapshot_id}", needs=Right.SITES, writes=True)
def renew_snapshot_link(ctx: Context, snapshot: Snapshot) -> SnapshotLink:
    """Make a new link that works for 24 hours. The earlier one stops working."""
    snapshot.token, snapshot.expires_at = secrets.token_hex(16), now() + LINK_LIFE
    return SnapshotLink(token=snapshot.token, expires_at=snapshot.expires_at, link=link_of(ctx, snapshot))


@endpoint(
    "GET",
    "/site/{site_number}/snapshots/{snapshot_number}-{snapshot_token}/{snapshot_name}",
    needs=Right.PUBLIC,
    patterns={
        "site_number": "[0-9]{1,16}",
        "snapshot_number": "[0-9]{1,16}",
        "snapshot_token": "[0-9A-Za-z]+",
        "snapshot_name": "[^/]+",
    },
    media_type="application/zip",
)
def download_snapshot(
    ctx: Context, site_number: int, snapshot_number: int, snapshot_token: str, snapshot_name: str
) -> Response:
    """Download a snapshot. The token in the path is the credential."""
    snapshot, name = ctx.db.get(Snapshot, snapshot_number), f"{snapshot_name.removesuffix('.zip')}.zip"
    is_it = snapshot is not None and (snapshot.site_id, snapshot.snapshot_name) == (site_number, name)
    if not (snapshot and is_it and same_secret(snapshot_token, snapshot.token) and now() < snapshot.expires_at):
        raise Forbidden("This link is wrong, or has expired. Ask for a new one.", code="token_invalid")
    return ctx.installation.part(FileStore).reply(file_key(site_number, name), "application/zip", name)
