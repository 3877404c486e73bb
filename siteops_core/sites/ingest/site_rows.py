"""The rows of sites, environments and shares."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import func

from siteops_core.base.context import Context
from siteops_core.sites.ingest.columns import Row, Secrets, as_text, read, text_query
from siteops_core.sites.ingest.rows import client_slugs, worker_row
from siteops_core.sites.models import PRODUCTION, Environment, Share, Site
from siteops_core.sites.rendered import parts, stamps
from siteops_core.sites.schemas import BackupSettings
from siteops_core.sites.showing import environment_records

_SITES = text_query(
    Site,
    "site_id account_id name site provider_id provider token status details key_id environment_vars",
    customer_id=func.coalesce(as_text(Site.customer_id), "0"),
    provider_site_id=func.nullif(Site.provider_site_id, ""),
)
_ENVIRONMENTS = text_query(
    Environment,
    """environment_id site_id environment address username password protocol port home_directory database_name
    database_username database_password offload_enabled offload_access_key offload_secret_key token php_memory storage
    visits core core_verify_checksums home_url monitor_enabled updates_enabled screenshot_base php_version
    restic_cache""",
    subsite_count=func.coalesce(func.nullif(as_text(Environment.subsite_count), "0"), ""),
    **{
        name: func.nullif(as_text(getattr(Environment, name)), unset)
        for unset, names in (
            ("", ("offload_provider", "offload_bucket", "offload_path")),
            ("[]", ("capture_pages", "updates_exclude_themes", "updates_exclude_plugins")),
        )
        for name in names
    },
)
_SHARES = text_query(Share, "account_id site_id", account_site_id=as_text(Share.share_id))
_USUAL_BACKUPS = BackupSettings().model_dump()
_NO_PRODUCTION: Row = {"subsites": "", "storage": "0", "visits": "0", "screenshot": False}


def every_site_and_environment(ctx: Context) -> tuple[bytes, bytes]:
    """The rows of each as JSON, with commas between them."""
    rendered = parts(ctx, _render, stamps().order_by(Site.site_id))
    return b",".join([site for site, _ in rendered]), b",".join([own for _, own in rendered if own])


def _render(ctx: Context, site_ids: Sequence[int]) -> dict[int, tuple[bytes, bytes]]:
    sites, environments = site_and_environment_rows(ctx, site_ids)
    own = defaultdict(list)
    for row in environments:
        own[row["site_id"]].append(row)
    return {int(row["site_id"]): (to_json(row), to_json(own[row["site_id"]])[1:-1]) for row in sites}


def site_and_environment_rows(ctx: Context, site_ids: Sequence[int]) -> tuple[list[Row], list[Row]]:
    sites = read(ctx, _SITES, Site.site_id.in_(site_ids))
    environments = read(ctx, _ENVIRONMENTS, Environment.site_id.in_(site_ids))
    secrets, slugs = Secrets(ctx.installation), client_slugs(ctx)
    listings: defaultdict[str, list[Row]] = defaultdict(list)
    has_passwords: dict[str, bool] = {}
    for row in environments:
        own = listings[row["site_id"]]
        own.insert(0 if row["environment"] == PRODUCTION else len(own), _take_listing(row))
        _finish_environment(row, secrets)
        if row["address"]:
            has_passwords[row["site_id"]] = has_passwords.get(row["site_id"], True) and bool(row["password"])
    for row in sites:
        row["provider"] = slugs.get(row["provider"], row["provider"])
        if not row["key_id"] and has_passwords.get(row["site_id"]):
            row["key_id"] = "use_password"  # Without this word, CaptainCore's client tries only its own key.
        _finish_site(row, listings[row["site_id"]], secrets)
    return sites, environments


def whole_site_row(ctx: Context, site: Site) -> Row:
    records = {str(each.environment_id): each for each in environment_records(ctx, site)}
    [row], environments = site_and_environment_rows(ctx, [site.site_id])
    for each in environments:
        if record := records.get(each["environment_id"]):
            each |= worker_row(**record.model_dump(include={"fathom", "themes", "plugins", "users", "details"}))
    return {**row, "environments": environments, "shared_with": share_rows(ctx, Share.site_id == site.site_id)}


def share_rows(ctx: Context, *conditions: Any) -> list[Row]:
    return read(ctx, _SHARES, *conditions)


def _take_listing(row: Row) -> Row:
    """An environment as its site's details list it. Columns that only this needs leave the row."""
    screenshot_base = row.pop("screenshot_base")
    row["screenshot"] = "1" if screenshot_base else "0"
    return {
        "environment_id": row["environment_id"],
        "environment": row["environment"],
        "home_url": row["home_url"],
        "core": row["core"],
        "php_version": row.pop("php_version"),
        "subsites": row["subsite_count"],
        "storage": row["storage"],
        "visits": row["visits"],
        "username": row["username"],
        "address": row["address"],
        "port": row["port"],
        "screenshot": bool(screenshot_base),
        "screenshot_base": screenshot_base,
        "restic_cache": int(row.pop("restic_cache")),
    }


def _finish_environment(row: Row, secrets: Secrets) -> None:
    for name in ("password", "database_password", "token"):
        row[name] = secrets[row[name]]
    for name in ("offload_access_key", "offload_secret_key"):
        row[name] = secrets[row[name]] or None
    for name in ("updates_exclude_themes", "updates_exclude_plugins"):
        if row[name]:
            row[name] = ",".join(from_json(row[name]))


def _finish_site(row: Row, listings: list[Row], secrets: Secrets) -> None:
    production = listings[0] if listings else _NO_PRODUCTION
    variables = from_json(secrets[stored]) if (stored := row.pop("environment_vars")) else {}
    details = from_json(row["details"])
    details |= {
        "key": row.pop("key_id") or "",
        "environment_vars": [{"key": key, "value": value} for key, value in variables.items()] or "",
        "subsites": production["subsites"],
        "storage": int(production["storage"]),
        "visits": int(production["visits"]),
        "mailgun": details.get("mailgun", ""),
        "core": production.get("core", ""),
        "home_url": production.get("home_url", ""),
        "username": production.get("username", ""),
        "backup_settings": details.get("backup_settings") or _USUAL_BACKUPS,
        "environments": listings,
    }
    row["details"] = to_json(details).decode()
    row["token"] = secrets[row["token"]]
    row["screenshot"] = "1" if production["screenshot"] else "0"
