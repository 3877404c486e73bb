"""The ingest commands that write a site's own record, and how a post names its environment."""

from typing import Annotated, Any

from pydantic import BeforeValidator
from pydantic_core import to_json

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid, NotFound
from siteops_core.base.schemas import BlankIsNone, Count, FromJsonText, Input, Name, OptionalId, Secret, Text
from siteops_core.base.web.inputs import refuse_unstorable
from siteops_core.organization.accounts.members import require_accounts
from siteops_core.sites import lifecycle
from siteops_core.sites.details import apply_site_details, merge_details
from siteops_core.sites.fields import SiteName, Slug
from siteops_core.sites.ingest.commands import Answer, Data, Posted, ingest_command
from siteops_core.sites.ingest.rows import own_slug
from siteops_core.sites.models import Environment, Site, SiteStatus
from siteops_core.sites.naming import GIVEN_NAME
from siteops_core.sites.schemas import SiteDetails

SET_ONLY_BY_PEOPLE = ("removed", "backup_settings", "auth")
"""Clients post their whole cached details, which may be older than these."""
_EDITED_HERE = (*SET_ONLY_BY_PEOPLE, "key", "queue", "environment_vars", "labels", GIVEN_NAME)
_ONLY_HANDED_OUT = ("environments", "subsites", "storage", "visits", "core", "home_url", "username", "mailgun")
"""In a whole copy, these are what we told the client."""
_CLEARED_BY_LEAVING_OUT = ("connection_errors", "console_errors")


class RowData(Data):
    """Clients send their copy's timestamps along; ours are our own."""

    site_id: OptionalId = None
    created_at: Any = None
    updated_at: Any = None


class EnvironmentData(RowData):
    environment_id: OptionalId = None


class Usage(EnvironmentData):
    storage: Annotated[Count | None, BlankIsNone] = None
    visits: Annotated[Count | None, BlankIsNone] = None


def _less_our_edits(details: Any) -> Any:
    return {key: details[key] for key in details if key not in _EDITED_HERE} if isinstance(details, dict) else details


class SiteColumns(RowData):
    name: Annotated[SiteName | None, BlankIsNone] = None
    site: Annotated[Slug | None, BlankIsNone] = None
    status: Annotated[SiteStatus | None, BlankIsNone] = None
    provider: Annotated[Name | None, BlankIsNone] = None
    provider_site_id: Text | None = None
    account_id: OptionalId = None
    customer_id: OptionalId = None
    token: Secret | None = None
    details: Annotated[SiteDetails | None, BeforeValidator(_less_our_edits), FromJsonText, BlankIsNone] = None


class SiteToken(Input):
    token_key: Secret


def posted_environment(
    ctx: Context, site: Site | None, posted: Posted, environment_id: int | None = None
) -> Environment:
    """By id, which must belong to the post's site if it names one, or else by the post's `environment`."""
    if environment_id:
        environment = ctx.db.get(Environment, environment_id)
        if environment is None:
            raise NotFound(f"environment_id: there is no environment {environment_id}.")
        if site and environment.site_id != site.site_id:
            raise Invalid("environment_id", f"{environment_id} does not belong to site {site.site_id}")
        return environment
    name = posted.get("environment")
    if not (site and name and isinstance(name, str)):
        raise Invalid(
            "environment_id", "is required, or else site_id and environment", code="rest_missing_callback_param"
        )
    if named := site.environment(name):
        return named
    raise NotFound(f"environment: site {site.site_id} has no environment named {name[:50]}.")


@ingest_command("update-site")
def update_site(ctx: Context, site: Site, data: SiteColumns, posted: Posted) -> Answer:
    if data.site_id not in (None, site.site_id):
        raise Invalid("data.site_id", "differs from site_id")
    if data.site not in (None, site.site):
        lifecycle.require_free_slug(ctx, data.site)
    require_accounts(ctx, "account_id", data.account_id)
    require_accounts(ctx, "customer_id", data.customer_id)
    if data.provider and (provider := own_slug(ctx, data.provider)) != site.provider:
        site.provider = lifecycle.hosting_slug(ctx, provider)
    for name in ("name", "site", "status", "provider_site_id", "account_id", "customer_id", "token"):
        setattr(site, name, getattr(data, name) or getattr(site, name))
    if data.details:
        refuse_unstorable(data.details.model_dump(), ("details",))
        sent = data.details.model_extra or {}
        is_copy = "environments" in sent or (data.site_id is not None and has_details_as_text(posted))
        apply_site_details(ctx, site, data.details, skip=_ONLY_HANDED_OUT if "environments" in sent else ())
        if is_copy:
            merge_details(ctx, site, {}, remove=[key for key in _CLEARED_BY_LEAVING_OUT if key not in sent])
    site.updated_at = now()
    return Answer(response=f"Updated site {site.site_id}.", site=as_merged(posted, site.details))


@ingest_command("usage-update")
def update_usage(ctx: Context, site: Site | None, data: Usage, posted: Posted) -> Answer:
    environment = posted_environment(ctx, site, posted, data.environment_id)
    environment.storage = environment.storage if data.storage is None else data.storage
    environment.visits = data.visits or environment.visits
    kept = {} if data.visits else {"visits": str(environment.visits)}
    return Answer(response=f"Updated the usage of {environment.label}.", environment=as_merged(posted) | kept)


@ingest_command("token")
def store_token(site: Site, top: SiteToken) -> Answer:
    site.token = top.token_key
    return Answer(response=f"Stored the token of site {site.site_id}.")


@ingest_command("site-delete")
def delete_site(ctx: Context, site: Site) -> Answer:
    lifecycle.erase_site(ctx, site)
    return Answer(response=f"Deleted site {site.site_id}.")


def has_details_as_text(posted: Posted) -> bool:
    return isinstance(posted["data"].get("details"), str)


def as_merged(posted: Posted, details: dict[str, Any] | None = None) -> dict[str, Any]:
    """The post's data for the answer, with its details, in the form that they came in, as they are now stored."""
    data = dict(posted.get("data") or {})
    if details is not None and "details" in data:
        data["details"] = to_json(details).decode() if isinstance(data["details"], str) else details
    return data
