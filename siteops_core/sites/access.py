"""Who reaches a site: members of the account that pays, of the customer's, and of those it is shared with."""

from functools import lru_cache

from sqlalchemy import ColumnElement, Select, bindparam, select, union_all
from sqlalchemy.orm import aliased, contains_eager

from siteops_core.base.caller import Caller, Right, SomeSites
from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, NotFound
from siteops_core.base.web.endpoints import Lookup, finder
from siteops_core.organization.accounts.access import STAFF_RIGHTS, STAFF_RIGHTS_ON_SITES, holds_as_member
from siteops_core.organization.users.limits import reached_site_ids
from siteops_core.sites.models import PRODUCTION, Environment, Label, Share, Site, SiteStatus, label_key


@lru_cache(maxsize=256)  # Only the SQL is kept, not its answer. Building it takes longer than running it.
def reachable(caller: Caller, right: Right = Right.SITES) -> ColumnElement[bool]:
    """The SQL condition on `Site` for every list, count and id in a body. An inactive site never meets it."""
    is_active = Site.status == SiteStatus.ACTIVE
    if caller.is_admin:
        return is_active
    if caller.limits.sites:
        is_active &= Site.site_id.in_(_ids_of(caller.limits.sites))
    as_staff = caller.is_staff and right in (STAFF_RIGHTS if caller.has_all_sites else STAFF_RIGHTS_ON_SITES)
    if as_staff and caller.assigned is None:
        return is_active
    # With OR in place of the union, PostgreSQL expects most sites to match, and reads the whole fleet.
    each = aliased(Site)
    owners = (each.account_id, each.customer_id)
    ways = [select(each.site_id).where(holds_as_member(caller, right, column)) for column in owners]
    if right in (Right.SITES, Right.SEND_REPORTS, Right.MANAGE_REPORTS):
        ways.append(select(Share.site_id).where(holds_as_member(caller, right, Share.account_id)))
    if as_staff and caller.assigned:
        ways.append(_ids_of(caller.assigned))
    return is_active & Site.site_id.in_(union_all(*(way.correlate(None) for way in ways)))


@lru_cache(maxsize=256)
def on_reachable_site(caller: Caller) -> ColumnElement[bool]:
    """The same on `Environment`, with no join. For a whole fleet, it is quicker to list the few exceptions."""
    sites = select(Site.site_id).correlate(None)
    if caller.has_all_sites:
        return Environment.site_id.not_in(sites.where(Site.status != SiteStatus.ACTIVE))
    return Environment.site_id.in_(sites.where(reachable(caller)))


def _ids_of(sites: SomeSites) -> Select[int]:
    each = aliased(Site)
    labelled = select(Label.site_id).where(Label.key.in_(sorted(map(label_key, sites.labels)))).correlate(None)
    is_one = each.site_id.in_(sorted(sites.site_ids)) | each.site_id.in_(labelled)
    return select(each.site_id).where(is_one).correlate(None)


@reached_site_ids.answer
def reachable_ids(_: Context, caller: Caller) -> Select[int]:
    return select(Site.site_id).where(reachable(caller)).correlate(None)


def reachable_environments(caller: Caller) -> Select[Environment]:
    return select(Environment).join(Site).options(contains_eager(Environment.site)).where(reachable(caller))


def reach_site(ctx: Context, site: int | str, right: Right = Right.SITES, refusal: str = "permission_denied") -> Site:
    """By id or slug. An administrator also reaches an inactive site. An unknown one is refused as a foreign one is."""
    wanted = _one_site(ctx.caller, right, by_id=isinstance(site, int))
    if found := ctx.db.scalar(wanted, {"site": site if isinstance(site, int) else site.lower()}):
        return found
    raise Forbidden("There is no such site, or you have no access to it.", code=refusal)


@lru_cache(maxsize=256)
def _one_site(caller: Caller, right: Right, *, by_id: bool) -> Select[Site]:
    wanted = select(Site).where((Site.site_id if by_id else Site.site) == bindparam("site"))
    return wanted if caller.is_admin else wanted.where(reachable(caller, right))


def is_guest(ctx: Context, site_id: int) -> bool:
    """Of a site that the caller reaches: whether it is only through a share."""
    if ctx.caller.has_all_sites:
        return False
    return ctx.db.scalar(_one_site(ctx.caller, Right.OWN_SITES, by_id=True), {"site": site_id}) is None


def _right_on_site(lookup: Lookup) -> Right:
    return Right.SITES if lookup.right is Right.LOGIN else lookup.right


@finder("site_id")
def find_site(ctx: Context, lookup: Lookup) -> Site:
    return reach_site(ctx, lookup.id or lookup.value, _right_on_site(lookup), lookup.refusal)


@finder("environment")
def find_environment_by_name(ctx: Context, lookup: Lookup) -> Environment:
    site, name = lookup.parent(Site), lookup.value or PRODUCTION
    if site and (environment := site.environment(name)):
        return environment
    raise NotFound(f"The site has no environment named {name[:50]}.")


@finder("environment_id")
def find_environment(ctx: Context, lookup: Lookup) -> Environment:
    environment = ctx.db.get(Environment, lookup.id)
    if (site := lookup.parent(Site)) is None:
        site = reach_site(ctx, environment.site_id if environment else 0, _right_on_site(lookup), lookup.refusal)
    if environment is None or environment.site_id != site.site_id:
        raise NotFound(f"The site has no environment {lookup.id}.")
    return environment
