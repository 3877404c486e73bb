from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.schemas import Id, Input
from siteops_core.organization.accounts.access import reach_account
from siteops_core.organization.configuration.reading import global_defaults, shown_configuration
from siteops_core.sites.ingest.account_rows import account_and_member_rows
from siteops_core.sites.ingest.commands import Answer, ingest_command
from siteops_core.sites.ingest.provider_rows import provider_rows
from siteops_core.sites.ingest.rows import domain_link_rows
from siteops_core.sites.ingest.site_rows import share_rows, whole_site_row
from siteops_core.sites.models import Share, Site


@ingest_command("configuration-get", ignores_site=True)
def send_configuration(ctx: Context) -> Answer:
    return Answer(response="Fetched the configuration.", configurations=shown_configuration(ctx))


@ingest_command("default-get", ignores_site=True)
def send_defaults(ctx: Context) -> Answer:
    return Answer(response="Fetched the defaults.", defaults=global_defaults(ctx).model_dump(mode="json"))


class WantedAccount(Input):
    account_id: Id


@ingest_command("site-get-raw")
def send_site(ctx: Context, site: Site) -> Answer:
    return Answer(response=f"Fetched site {site.site_id}.", site=whole_site_row(ctx, site))


@ingest_command("account-get-raw")
def send_account(ctx: Context, top: WantedAccount) -> Answer:
    reach_account(ctx, top.account_id, Right.LOGIN)
    [row], members = account_and_member_rows(ctx, top.account_id)
    sites = share_rows(ctx, Share.account_id == top.account_id)
    links = {"users": members, "domains": domain_link_rows(ctx, top.account_id), "sites": sites}
    return Answer(response=f"Fetched account {top.account_id}.", account=row | links, **links)


@ingest_command("providers-list-raw", ignores_site=True)
def send_providers(ctx: Context) -> Answer:
    return Answer(response="Fetched the providers.", providers=provider_rows(ctx))
