from sqlalchemy import exists, func, select

from siteops_core.base.caller import Right
from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.base.errors import Invalid, NotFound
from siteops_core.base.paging import on_page
from siteops_core.base.schemas import Id
from siteops_core.base.web.endpoints import endpoint
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record
from siteops_core.security.audited_builds.models import AuditedBuild, Patch
from siteops_core.security.audited_builds.patch_schemas import (
    DeletedPatch,
    Manifest,
    NewPatch,
    Offer,
    PatchRecord,
    Question,
)
from siteops_core.wordpress.components import ComponentType

_PLUGINS = (ComponentType.PLUGIN, ComponentType.MU_PLUGIN)
_UNDER_EMBARGO = exists().where(
    ~AuditedBuild.public,
    AuditedBuild.severity.is_not(None),
    (AuditedBuild.type == Patch.type) | (AuditedBuild.type.in_(_PLUGINS) & Patch.type.in_(_PLUGINS)),
    func.lower(AuditedBuild.slug) == func.lower(Patch.slug),
    AuditedBuild.version == Patch.version,
)


@endpoint("GET", "/security-patches", needs=Right.ADMIN)
def list_patches(ctx: Context) -> list[PatchRecord]:
    """Every patch, newest first."""
    rows = ctx.db.scalars(on_page(ctx, select(Patch).order_by(Patch.security_patch_id.desc())))
    return [PatchRecord.model_validate(row) for row in rows]


@endpoint("POST", "/security-patches", needs=Right.ADMIN)
def save_patch(ctx: Context, body: NewPatch) -> PatchRecord:
    """Add the patch for a version, or change it."""
    body.require("slug", "version", "patched_version", "download_url", code="missing_fields")
    insert = upsert(ctx.db, Patch).values(body.model_dump())
    saving = insert.on_conflict_do_update(
        index_elements=["slug", "type", "version"], set_={**body.sent(), "updated_at": now()}
    )
    patch = ctx.db.scalars(saving.returning(Patch)).one()
    _record(ctx, patch, Action.UPDATED, "Saved")
    return PatchRecord.model_validate(patch)


@endpoint("DELETE", "/security-patches/{security_patch_id}", needs=Right.ADMIN)
def delete_patch(ctx: Context, security_patch_id: Id) -> DeletedPatch:
    """Stop offering a patch."""
    if (patch := ctx.db.get(Patch, security_patch_id)) is None:
        raise NotFound("There is no such patch.")
    _record(ctx, patch, Action.DELETED, "Deleted")
    ctx.db.delete(patch)
    return DeletedPatch(id=security_patch_id)


@endpoint("GET", "/security-patches/manifest", needs=Right.ADMIN)
def show_manifest(ctx: Context) -> Manifest:
    """Every patch, including those under embargo, by the plugin or theme version that it fixes."""
    patches = {f"{each.type}|{each.slug}|{each.version}": each for each in list_patches(ctx)}
    return Manifest(generated=now().isoformat(timespec="seconds"), patches=patches)


@endpoint("POST", "/security-patches/check", needs=Right.PUBLIC, writes=False, body_limit=256 * 1024)
def check_for_patches(ctx: Context, body: Question) -> list[Offer]:
    """The public patches for exactly these versions. One for a build that is under embargo is not public."""
    if not body.components:
        raise Invalid("components", "must list at least one component", code="missing_components")
    asked = {(each.type, each.slug, each.version) for each in body.components}
    public = select(Patch).where(Patch.slug.in_({slug for _, slug, _ in asked}), Patch.public, ~_UNDER_EMBARGO)
    rows = ctx.db.scalars(public.order_by(Patch.security_patch_id))
    return [Offer.model_validate(row) for row in rows if (row.type, row.slug, row.version) in asked]


def _record(ctx: Context, patch: Patch, action: Action, verb: str) -> None:
    name = f"{patch.slug} {patch.version}"
    record(ctx, Subject("security_patch", patch.security_patch_id, name), action, f"{verb} the patch for {name}")
