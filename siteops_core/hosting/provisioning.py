"""The chain that makes a new site at a host."""

from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict, Invalid
from siteops_core.base.secrets import random_token
from siteops_core.hosting.actions import begin
from siteops_core.hosting.allowance import request_if_beyond_plan, tell_operator
from siteops_core.hosting.connections import (
    Host,
    driver_class,
    host_from,
    remote_environment,
    remote_environments,
    remote_sites,
    require_abilities,
    vendor_judges_input,
)
from siteops_core.hosting.importing import visible_sites
from siteops_core.hosting.linking import add_hosted_site, read_login
from siteops_core.hosting.models import ProviderAction
from siteops_core.hosting.schemas import Order, Started
from siteops_core.hosting.steps import NotYet, Turn, step
from siteops_core.organization.accounts.access import reach_account
from siteops_core.organization.accounts.models import Account
from siteops_core.organization.configuration.reading import global_defaults
from siteops_core.organization.users.identity import current_user
from siteops_core.providers.access import own_row, reach_provider
from siteops_core.providers.drivers import Unconfigured
from siteops_core.providers.rows import IMPORT_ABILITIES
from siteops_core.sdk import RemoteSite, SiteOrder
from siteops_core.sites.models import PRODUCTION, Site
from siteops_core.wordpress.inventory.operations import start_sync
from siteops_core.wordpress.tools.defaults import start_setting_up


def order_site(ctx: Context, slug: str, order: Order) -> Started:
    driver = driver_class(ctx, slug)
    for account_id in filter(None, (order.account_id, order.customer_id, *order.shared_with)):
        reach_account(ctx, account_id, Right.SITES)
    require_abilities(driver, *IMPORT_ABILITIES, "clone_site" if order.clone_site_id else "create_site")
    host = _chosen_host(ctx, driver.slug, order.provider_id)
    if order.clone_site_id and order.clone_site_id not in {each.id for each in visible_sites(ctx, host)}:
        raise Invalid("clone_site_id", "must be a site that you reach on the same provider connection")
    set_up = [f"set_up:{name}" for name in host.driver.setup_steps()] if driver.can("setup_steps") else []
    on_the_house = not ctx.caller.is_admin and host.is_trusted
    if on_the_house and (requested := request_if_beyond_plan(ctx, driver.slug, order)):
        return requested
    action = ProviderAction(
        provider=driver.slug,
        provider_id=host.provider_id,
        command="new-site",
        name=order.name,
        plan={**order.model_dump(), "admin_email": current_user(ctx).email},
        occupies=f"name:{driver.slug}:{host.provider_id}:{order.name.lower()}",
        steps=["create_site", "link_site", *(["invite"] if driver.can("invite") else []), *set_up, "sync"],
    )
    with vendor_judges_input():
        started = begin(ctx, action, f"Creating {order.name} at {driver.slug}.")
    if on_the_house:
        tell_operator(ctx, driver.slug, order)
    return started


def _chosen_host(ctx: Context, slug: str, provider_id: int | None) -> Host:
    try:
        return host_from(ctx, slug, reach_provider(ctx, provider_id) if provider_id else None)
    except Unconfigured:
        if row := own_row(ctx, slug):
            return host_from(ctx, slug, row)
        raise


def _namesakes(turn: Turn) -> list[RemoteSite]:
    return [each for each in remote_sites(turn.ctx, turn.host) if each.name.lower() == turn.action.name.lower()]


@step("create_site")
def create_site(turn: Turn) -> str | None:
    """The name is how the new site is found, so it must be free before we first ask."""
    order = Order.model_validate(turn.action.plan)
    if _namesakes(turn):
        if turn.action.maybe_sent:
            return None
        raise Conflict(f"{turn.action.provider} already has a site named {order.name}.", code="name_taken")
    turn.wait_before_resending("the site")
    wanted = SiteOrder(
        name=order.name,
        domain=order.domain,
        region=order.datacenter,
        admin_email=turn.action.plan["admin_email"],
        admin_password=random_token(32),
    )
    source = remote_environments(turn.driver, order.clone_site_id)[PRODUCTION] if order.clone_site_id else None
    with turn.sending() as driver:
        return driver.clone_site(wanted, source) if source else driver.create_site(wanted)


@step("link_site")
def link_site(turn: Turn) -> None:
    ctx, order, found = turn.ctx, Order.model_validate(turn.action.plan), _namesakes(turn)
    if not found:
        raise NotYet(f"{turn.action.provider} does not list the site yet.")
    if len(found) > 1:
        raise Conflict(f"{turn.action.provider} now has several sites named {order.name}. Import the new one.")
    login = read_login(turn.driver, remote_environments(turn.driver, found[0].id)[PRODUCTION])
    action = turn.held()
    if ctx.db.scalar(select(Site.site_id).where(turn.host.holds_site, Site.provider_site_id == found[0].id)):
        raise Conflict(f"{order.name} was made, and someone has imported it meanwhile.")
    fields = order.model_dump(include={"account_id", "customer_id", "shared_with"})
    site = add_hosted_site(
        ctx, turn.host, found[0], {PRODUCTION: login}, updates_enabled=True, name=order.domain or order.name, **fields
    )
    action.site_id = site.site_id
    start_setting_up(ctx, site.environments)


@step("invite")
def invite(turn: Turn) -> None:
    """The defaults of the site's accounts may list addresses under `<slug>_emails`."""
    site = turn.site
    accounts = select(Account).where(Account.account_id.in_([site.account_id, site.customer_id]))
    every = [global_defaults(turn.ctx).model_dump(), *(each.defaults for each in turn.ctx.db.scalars(accounts))]
    listed = ",".join(str(defaults.get(f"{site.provider}_emails") or "") for defaults in every)
    if emails := sorted({each.strip().lower() for each in listed.split(",")} - {""}):
        turn.driver.invite(site.provider_site_id, emails)


@step("set_up")
def set_up(turn: Turn) -> str | None:
    name = turn.action.steps[0].partition(":")[2]
    return turn.driver.set_up(name, remote_environment(turn.driver, turn.site.production))


@step("sync")
def sync(turn: Turn) -> None:
    start_sync(turn.ctx, turn.site.environments)
