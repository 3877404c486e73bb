"""An account's active sites are hosted, if they run on no provider connection or a shared one, or else managed."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from sqlalchemy import ColumnElement, func, select

from siteops_core.base.context import Context
from siteops_core.base.database import plain_rows
from siteops_core.base.errors import Conflict
from siteops_core.base.events import subscriber
from siteops_core.organization.accounts.metrics import Among, site_counts
from siteops_core.organization.accounts.overview import DeletingAccount, SiteUsage
from siteops_core.providers.models import SHARED, Provider
from siteops_core.sites.access import reachable
from siteops_core.sites.models import PRODUCTION, Environment, Share, Site, SiteStatus

IS_HOSTED = Site.provider_id.is_(None) | Site.provider_id.in_(
    select(Provider.provider_id).where(Provider.user_id == SHARED)
)
_SITES = (
    select(Site.site_id, Site.name, Environment.storage, Environment.visits)
    .join(Environment)
    .where(Environment.environment == PRODUCTION, Site.status == SiteStatus.ACTIVE)
    .order_by(func.lower(Site.name), Site.site_id)
)


@dataclass(frozen=True)
class Usage:
    """Of the sites that an account pays for. The totals are those of the hosted sites' Production."""

    hosted: list[SiteUsage] = field(default_factory=list)
    managed: list[SiteUsage] = field(default_factory=list)

    @property
    def storage(self) -> int:
        """Bytes."""
        return sum(site.storage for site in self.hosted)

    @property
    def visits(self) -> int:
        return sum(site.visits for site in self.hosted)


def usage_of(ctx: Context, account_id: int, *conditions: ColumnElement[bool]) -> Usage:
    """Whoever the caller is. `conditions` on `Site` narrow it."""
    return usage_by_account(ctx, [account_id], *conditions)[account_id]


def usage_by_account(ctx: Context, account_ids: Collection[int], *conditions: ColumnElement[bool]) -> dict[int, Usage]:
    wanted = _SITES.add_columns(Site.account_id, IS_HOSTED.label("is_hosted"))
    usage: defaultdict[int, Usage] = defaultdict(Usage)
    for row in ctx.db.execute(wanted.where(Site.account_id.in_(account_ids), *conditions)):
        own = usage[row.account_id]
        (own.hosted if row.is_hosted else own.managed).append(SiteUsage.model_validate(row))
    return {account_id: usage[account_id] for account_id in account_ids}


def sites_reached_through(ctx: Context, account_id: int) -> list[SiteUsage]:
    """All that the account's members reach: its own, those it pays for, and those shared with it."""
    is_shared = Site.site_id.in_(select(Share.site_id).where(Share.account_id == account_id))
    rows = ctx.db.execute(_SITES.where((Site.account_id == account_id) | (Site.customer_id == account_id) | is_shared))
    return [SiteUsage.model_validate(row) for row in rows]


@site_counts.answer
def count_sites(ctx: Context, among: Among) -> dict[int, int]:
    counts = select(Site.account_id, func.count()).where(reachable(ctx.caller), IS_HOSTED).group_by(Site.account_id)
    return dict(plain_rows(ctx.db.connection().execute(counts.where(among(Site.account_id)))))


@subscriber
def keep_accounts_with_sites(ctx: Context, event: DeletingAccount) -> None:
    account = event.account
    paid_for = select(func.count()).select_from(Site).where(Site.account_id == account.account_id)
    if count := ctx.db.scalar(paid_for):
        way_out = "Move them to another account, or export the account and erase it."
        reason = f"{account.name} still pays for sites ({count}, counting inactive ones). {way_out}"
        raise Conflict(reason, code="account_has_sites")
