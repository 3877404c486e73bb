from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.providers.rows import require_row
from siteops_core.sites.details import known_key
from siteops_core.sites.editing_schemas import EnvironmentEdit, Identity, SiteEdit
from siteops_core.sites.environments import add_environment, change_environment, remove_environment
from siteops_core.sites.lifecycle import hosting_slug, require_free_slug
from siteops_core.sites.models import STAGING, Environment, Site
from siteops_core.sites.naming import note_given_name
from siteops_core.sites.sharing.shares import assign_accounts


def change_identity(ctx: Context, site: Site, sent: Identity) -> None:
    wanted: dict[str, object] = {"name": sent.name or site.name}
    if sent.site and sent.site != site.site:
        require_free_slug(ctx, sent.site)
        wanted["site"] = sent.site
    if sent.provider and sent.provider != site.provider and (slug := hosting_slug(ctx, sent.provider)) != site.provider:
        # The old vendor's credentials and id mean nothing to the new one.
        wanted |= {"provider": slug, "provider_id": None, "provider_site_id": ""}
    # A client that sends the whole record back repeats the old link, which must not follow to a new vendor.
    link = sent.model_dump(include={"provider_id", "provider_site_id"}, exclude_unset=True)
    wanted |= {name: value for name, value in link.items() if value != getattr(site, name)}
    if "provider_id" in link and sent.provider_id != site.provider_id:
        require_row(ctx, str(wanted.get("provider", site.provider)), sent.provider_id)
    if "key" in sent.model_fields_set:
        wanted["key_id"] = known_key(ctx, sent.key)
    if new := {name: value for name, value in wanted.items() if getattr(site, name) != value}:
        old = {name: getattr(site, name) for name in new}
        for name, value in new.items():
            setattr(site, name, value)
        record(ctx, site.subject, Action.UPDATED, f"Changed the identity of {site.name}", old=old, new=new)
        if "name" in new:
            note_given_name(ctx, site)
        ctx.db.flush()


def edit_site(ctx: Context, edit: SiteEdit) -> Site:
    if (site := ctx.db.get(Site, edit.site_id)) is None:
        raise Invalid("site_id", f"there is no site {edit.site_id}")
    assign_accounts(ctx, site, edit.sent())
    change_identity(ctx, site, edit)
    variables = {each.key: each.value for each in edit.environment_vars} or None
    if "environment_vars" in edit.model_fields_set and variables != site.environment_vars:
        site.environment_vars = variables
        record(ctx, site.subject, Action.UPDATED, f"Changed the variables of {site.name}")
    if edit.environments is not None:
        _replace_environments(ctx, site, edit.environments)
    return site


def _replace_environments(ctx: Context, site: Site, edits: list[EnvironmentEdit]) -> None:
    edited = [(_named_by(site, edit), edit) for edit in edits]
    kept = [environment for environment, _ in edited]
    for environment in [each for each in site.environments if each not in kept and not each.is_production]:
        remove_environment(ctx, environment)
    for known, edit in edited:
        fields = {name: value for name, value in edit.sent().items() if name not in ("environment_id", "environment")}
        if known:
            change_environment(ctx, known, fields)
        elif edit.address:
            add_environment(ctx, site, edit.environment or STAGING, fields, login_is_trusted=True)


def _named_by(site: Site, edit: EnvironmentEdit) -> Environment | None:
    if not edit.environment_id:
        return site.environment(edit.environment or STAGING)
    for environment in site.environments:
        if environment.environment_id == edit.environment_id:
            return environment
    raise Invalid("environment_id", f"{edit.environment_id} does not belong to site {site.site_id}")
