"""One site, or a few, as the caller may see them."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from sqlalchemy import Select, bindparam, func, select
from sqlalchemy.orm import selectinload

from siteops_core.base.caller import Caller, Right
from siteops_core.base.context import Context
from siteops_core.base.errors import NotFound
from siteops_core.base.queries import Query
from siteops_core.organization.accounts.access import holds
from siteops_core.organization.accounts.models import Account
from siteops_core.organization.configuration.key_formats import fingerprint
from siteops_core.sites.access import is_guest, reachable
from siteops_core.sites.models import PRODUCTION, Environment, Share, Site
from siteops_core.sites.pages import PageLogin
from siteops_core.sites.rendered import outdated_before
from siteops_core.sites.replies import (
    AccountName,
    DomainName,
    EnvironmentRecord,
    FullSite,
    SiteAccount,
    SiteOverview,
    SiteSummary,
)
from siteops_core.sites.schemas import BackupSettings

Fields = Mapping[int, Mapping[str, Any]]
"""Values for the fields of `EnvironmentRecord`, by environment id."""
Part = Query[[Site], Fields]
component_fields, backup_fields, capture_fields, script_fields = Part(), Part(), Part(), Part()
customer_domains: Query[[int | None], list[DomainName]] = Query()

_WHOLE_ENVIRONMENTS = (
    select(Environment.__table__, PageLogin.username.label("page_username"), PageLogin.password.label("page_password"))
    .outerjoin(PageLogin, PageLogin.environment_id == Environment.environment_id)
    .where(Environment.site_id == bindparam("site_id"))
    .order_by(Environment.environment != PRODUCTION, Environment.environment_id)
)


def environment_records(ctx: Context, site: Site) -> list[EnvironmentRecord]:
    ctx.db.flush()
    rows = ctx.db.connection().execute(_WHOLE_ENVIRONMENTS, {"site_id": site.site_id})
    if not (environments := [_with_derived(ctx, row._asdict()) for row in rows.all()]):
        raise NotFound("The site has just been erased.")
    for query in (component_fields, backup_fields, capture_fields, script_fields):
        part = query(ctx, site)
        for each in environments:
            each.update(part.get(each["environment_id"], {}))
    return [EnvironmentRecord.model_validate(each) for each in environments]


def _with_derived(ctx: Context, stored: dict[str, Any]) -> dict[str, Any]:
    shown: dict[str, Any] = stored | {
        "ssh": stored["address"] and "ssh {username}@{address} -p {port}".format_map(stored),
        "host_key_fingerprint": stored["host_key"] and fingerprint(stored["host_key"]),
        "offered_host_key_fingerprint": stored["offered_host_key"] and fingerprint(stored["offered_host_key"]),
        "link": stored["home_url"],
        "stale": bool(stored["sync_error"]),
        "screenshot": bool(stored["screenshot_base"]),
        "fathom_analytics": stored["details"].get("fathom", []),
    }
    if stored["page_username"] is not None:
        shown["details"]["auth"] = {"username": stored["page_username"], "password": stored["page_password"]}
    if not ctx.caller.is_admin:
        shown["token"] = shown["offload_access_key"] = shown["offload_secret_key"] = None
    return shown


def full_site(ctx: Context, site: Site) -> FullSite:
    environments = environment_records(ctx, site)
    production = environments[0]
    return FullSite(
        **_facts(site, production),
        account=_account(ctx, site),
        is_guest=is_guest(ctx, site.site_id),
        status=site.status,
        subsite_count=production.subsite_count,
        errors=production.details.get("console_errors") or [],
        screenshots=production.screenshots,
        created_at=site.created_at,
        environments=environments,
    )


def summary(site: Site) -> SiteSummary:
    production = site.production
    return SiteSummary(
        **_facts(site, production),
        screenshot_base=production.screenshot_base,
        console_errors=site.details.get("console_errors", ""),
        subsites=production.subsite_count,
    )


def summaries(ctx: Context, site_ids: list[int]) -> list[SiteSummary]:
    wanted = select(Site).where(Site.site_id.in_(site_ids), reachable(ctx.caller)).order_by(func.lower(Site.name))
    return [summary(site) for site in ctx.db.scalars(wanted.options(selectinload(Site.environments)))]


def overview(ctx: Context, site: Site) -> SiteOverview:
    shown = SiteOverview(site=summary(site), account=_account(ctx, site), shared_with=accounts_reaching(ctx, site))
    shown.domains = customer_domains(ctx, site.customer_id)
    return shown


def accounts_reaching(ctx: Context, site: Site) -> list[AccountName]:
    shared = Account.account_id.in_(select(Share.account_id).where(Share.site_id == site.site_id))
    owning = Account.account_id.in_([site.account_id, site.customer_id])
    wanted = select(Account.account_id, Account.name).where(shared | owning).order_by(Account.name)
    if is_guest(ctx, site.site_id):
        wanted = wanted.where(holds(ctx.caller, Right.LOGIN, Account.account_id))
    rows = ctx.db.execute(wanted)
    return [AccountName.model_validate(row) for row in rows]


@lru_cache(maxsize=64)
def _account_for(caller: Caller) -> Select[*tuple[Any, ...]]:
    is_full = holds(caller, Right.VIEW_BILLING, Account.account_id).label("is_full")
    wanted = select(Account.account_id, Account.name, Account.plan, Account.defaults, is_full)
    return wanted.where(Account.account_id == bindparam("id"))


def _account(ctx: Context, site: Site) -> SiteAccount:
    account = ctx.db.connection().execute(_account_for(ctx.caller), {"id": site.account_id}).one()
    if account.is_full:
        return SiteAccount.model_validate(account)
    name = "" if is_guest(ctx, site.site_id) else account.name
    return SiteAccount.model_validate({"account_id": account.account_id, "name": name})


def _facts(site: Site, production: Environment | EnvironmentRecord) -> dict[str, Any]:
    own = (
        "site_id",
        "account_id",
        "customer_id",
        "name",
        "site",
        "provider",
        "provider_id",
        "provider_site_id",
        "queue",
    )
    return {
        **{name: getattr(site, name) for name in own},
        "key": site.key_id,
        "environment_vars": [{"key": key, "value": value} for key, value in (site.environment_vars or {}).items()],
        "backup_settings": site.details.get("backup_settings") or BackupSettings().model_dump(),
        "mailgun": site.details.get("mailgun", ""),
        "removed": site.details.get("removed", False),
        "core": production.core,
        "storage": production.storage,
        "visits": production.visits,
        "screenshot": bool(production.screenshot_base),
        "outdated": site.updated_at < outdated_before(),
        "updated_at": site.updated_at,
    }


def wordpress_users(site: Site) -> dict[str, list[Any]]:
    return {
        each.environment: sorted(each.users, key=lambda user: (user["roles"], user["user_login"].lower()))
        for each in site.environments
    }
