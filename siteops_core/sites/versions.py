"""What people edit about a site, for the version that keeps a stale form from overwriting it."""

from typing import Any

from sqlalchemy import bindparam, select

from siteops_core.base.context import Context
from siteops_core.sites.models import Environment, Share, Site
from siteops_core.sites.schemas import EnvironmentSettings

_OWN = ("name", "site", "provider", "provider_id", "provider_site_id", "key_id", "queue", "environment_vars")
_LOGIN = ("address", "port", "protocol", "username", "password", "home_directory", "php_path")
_SETTINGS = [name for name in EnvironmentSettings.model_fields if name not in _LOGIN and "database" not in name]
"""Without the database's login, which a sync reads from the site."""
_ENVIRONMENTS = select(
    *(getattr(Environment, name) for name in (*_LOGIN, *_SETTINGS, "environment", "capture_pages", "details", "fathom"))
).where(Environment.site_id == bindparam("id"))


def editable_site(ctx: Context, site: Site) -> dict[str, Any]:
    fields = {name: getattr(site, name) for name in _OWN} | {"backup_settings": site.details.get("backup_settings")}
    fields["accounts"] = [site.account_id, site.customer_id]
    for each in ctx.db.connection().execute(_ENVIRONMENTS, {"id": site.site_id}):
        fields[f"{each.environment} login"] = [getattr(each, name) for name in _LOGIN]
        fields[f"{each.environment} settings"] = [getattr(each, name) for name in _SETTINGS]
        fields[f"{each.environment} capture_pages"] = each.capture_pages
        fields[f"{each.environment} trackers"] = [each.details.get("fathom"), each.fathom]
    return fields


def editable_accounts(ctx: Context, site: Site) -> dict[str, Any]:
    shared_with = sorted(ctx.db.scalars(select(Share.account_id).filter_by(site_id=site.site_id)))
    return {"account_id": site.account_id, "customer_id": site.customer_id, "shared_with": shared_with}
