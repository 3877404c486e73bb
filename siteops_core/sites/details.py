"""The `details` of sites and environments: merged key by key, and never replaced as a whole."""

from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import bindparam, delete, insert, select
from sqlalchemy.orm.attributes import instance_state, set_committed_value

from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, Invalid
from siteops_core.base.mail import Mail
from siteops_core.base.web.admission import require_may_grant
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.organization.configuration.models import SshKey
from siteops_core.organization.users.identity import current_user
from siteops_core.organization.users.operator import alert_operator
from siteops_core.sites.models import Environment, Label, Site, labels_in
from siteops_core.sites.schemas import BackupSettings, SiteDetails

KEPT_IN_COLUMNS = {"key", "queue", "environment_vars"}
_OF_SITE = select(Site.details).where(Site.site_id == bindparam("id")).with_for_update(key_share=True)
_OF_ENVIRONMENT = (
    select(Environment.details).where(Environment.environment_id == bindparam("id")).with_for_update(key_share=True)
)


def merge_details(
    ctx: Context, row: Site | Environment, changes: Mapping[str, Any], *, remove: Iterable[str] = ()
) -> dict[str, Any]:
    """Merge under the row's lock, so that no key of a simultaneous merge is lost. Returns the details as they were."""
    before = _locked_details(ctx, row)
    row.details = {**{key: before[key] for key in before.keys() - set(remove)}, **changes}
    if isinstance(row, Site) and row.details.get("labels") != before.get("labels"):
        if labels_in(row.details.get("labels")).keys() != labels_in(before.get("labels")).keys():
            require_may_grant(ctx.caller)  # Labels give sites to staff and to passwords.
        ctx.db.execute(delete(Label).filter_by(site_id=row.site_id))
        index_labels(ctx, [row])
    return before


def _locked_details(ctx: Context, row: Site | Environment) -> dict[str, Any]:
    """They are read once in a transaction, since the lock lasts until its end."""
    ctx.take_write_lock()
    notes, transaction = instance_state(row).info, ctx.db.get_nested_transaction() or ctx.db.get_transaction()
    if notes.get("details locked in") is not transaction:
        stored, row_id = (_OF_SITE, row.site_id) if isinstance(row, Site) else (_OF_ENVIRONMENT, row.environment_id)
        set_committed_value(row, "details", ctx.db.execute(stored, {"id": row_id}).scalar_one())
        notes["details locked in"] = transaction
    return row.details


def index_labels(ctx: Context, sites: Iterable[Site]) -> None:
    rows = [
        {"site_id": site.site_id, "key": key, "text": text}
        for site in sites
        for key, text in labels_in(site.details.get("labels")).items()
    ]
    if rows:
        ctx.db.execute(insert(Label), rows)


def change_backup_settings(ctx: Context, site: Site, sent: BackupSettings) -> dict[str, Any]:
    before = ctx.locked(site).details.get("backup_settings") or {}
    settings = BackupSettings().model_dump() | before | sent.sent()
    merge_details(ctx, site, {"backup_settings": settings})
    record(ctx, site.subject, Action.UPDATED, f"Changed the backup settings of {site.name}", old=before, new=settings)
    return settings


def apply_site_details(ctx: Context, site: Site, sent: SiteDetails, *, skip: Iterable[str] = ()) -> dict[str, Any]:
    given = {*sent.model_fields_set, *(sent.model_extra or ())}.difference(skip)
    if "key" in given:
        site.key_id = known_key(ctx, sent.key)
    if "queue" in given:
        site.queue = sent.queue
    if "environment_vars" in given:
        site.environment_vars = {each.key: each.value for each in sent.environment_vars} or None
    changes = sent.model_dump(include=given - KEPT_IN_COLUMNS)
    if "backup_settings" in changes:
        stored = ctx.locked(site).details.get("backup_settings") or {}
        changes["backup_settings"] |= sent.backup_settings.over(stored)
    return merge_details(ctx, site, changes)


def edit_site_details(ctx: Context, site: Site, sent: SiteDetails) -> None:
    others = {*sent.model_fields_set, *(sent.model_extra or ())} - {"removed"}
    if others and not ctx.caller.is_admin:
        raise Forbidden(f"Only an administrator may change details other than removed: {', '.join(sorted(others))}.")
    was_removed = apply_site_details(ctx, site, sent).get("removed", False)
    if others:
        record(ctx, site.subject, Action.UPDATED, f"Edited the details of {site.name}", keys=sorted(others))
    if site.details.get("removed", False) != was_removed:
        _announce_removal(ctx, site, requested=not was_removed)


def known_key(ctx: Context, key_id: int | None) -> int | None:
    if key_id and ctx.db.get(SshKey, key_id) is None:
        raise Invalid("key", f"there is no SSH key {key_id}")
    return key_id


def _announce_removal(ctx: Context, site: Site, *, requested: bool) -> None:
    if requested:
        action, said = Action.REQUESTED_REMOVAL, f"Requested the removal of {site.name}"
    else:
        action, said = Action.CANCELLED_REMOVAL, f"Cancelled the removal of {site.name}"
    record(ctx, site.subject, action, said)
    user = current_user(ctx)
    subject = f"Site removal {'request' if requested else 'cancelled'}: {site.name}"
    alert_operator(
        ctx, Mail(subject, facts={"Site": f"{site.name} (#{site.site_id})", "By": f"{user.name}, {user.email}"})
    )
