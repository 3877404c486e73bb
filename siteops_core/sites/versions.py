"""What people edit about a site, for the version that keeps a stale form from overwriting it."""

from typing import Any

from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.sites.models import Share, Site

_OWN = ("name", "site", "provider", "provider_id", "provider_site_id", "key_id", "queue", "environment_vars")
_LOGIN = ("address", "port", "protocol", "username", "password", "home_directory")


def editable_site(site: Site) -> dict[str, Any]:
    fields = {name: getattr(site, name) for name in _OWN} | {"backup_settings": site.details.get("backup_settings")}
    for each in site.environments:
        fields[f"{each.environment} login"] = [getattr(each, name) for name in _LOGIN]
        fields[f"{each.environment} capture_pages"] = each.capture_pages
    return fields


def editable_accounts(ctx: Context, site: Site) -> dict[str, Any]:
    shared_with = sorted(ctx.db.scalars(select(Share.account_id).filter_by(site_id=site.site_id)))
    return {"account_id": site.account_id, "customer_id": site.customer_id, "shared_with": shared_with}
