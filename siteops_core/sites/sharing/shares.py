"""Moving a site between accounts, and sharing it with more."""

from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import delete, select

from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.base.web.admission import require_may_grant
from siteops_core.organization.accounts.members import require_accounts
from siteops_core.organization.accounts.models import Account
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sites.models import Share, Site


def assign_accounts(ctx: Context, site: Site, sent: Mapping[str, Any]) -> None:
    """For an administrator. Of `account_id`, `customer_id` and `shared_with`, one that was not sent stays as it is."""
    old = {"account_id": ctx.locked(site).account_id, "customer_id": site.customer_id}
    new = {
        "account_id": sent.get("account_id") or site.account_id,
        "customer_id": sent.get("customer_id", site.customer_id),
    }
    for field, account_id in new.items():
        require_accounts(ctx, field, account_id)
    require_accounts(ctx, "shared_with", *sent.get("shared_with", ()))
    if new != old:
        require_may_grant(ctx.caller)
        site.account_id, site.customer_id = new["account_id"], new["customer_id"]
        record(ctx, site.subject, Action.UPDATED, f"Changed the accounts of {site.name}", old=old, new=new)
    if "shared_with" in sent:
        removed, added = _unshare_except(ctx, site, sent["shared_with"]), share(ctx, site, sent["shared_with"])
        if removed or added:
            require_may_grant(ctx.caller)


def share(ctx: Context, site: Site, account_ids: Collection[int]) -> int:
    """Returns how many shares are new. The site's own accounts need none."""
    wanted = sorted(set(account_ids) - {site.account_id, site.customer_id})
    if not wanted:
        return 0
    insert = upsert(ctx.db, Share).values([{"site_id": site.site_id, "account_id": each} for each in wanted])
    added = ctx.db.scalars(insert.on_conflict_do_nothing().returning(Share.account_id)).all()
    _record_each(ctx, site, added, Action.SHARED, f"Shared {site.name} with")
    return len(added)


def _unshare_except(ctx: Context, site: Site, account_ids: Collection[int]) -> int:
    others = delete(Share).where(Share.site_id == site.site_id, Share.account_id.not_in(account_ids))
    removed = ctx.db.scalars(others.returning(Share.account_id)).all()
    _record_each(ctx, site, removed, Action.UNSHARED, f"Stopped sharing {site.name} with")
    return len(removed)


def _record_each(ctx: Context, site: Site, account_ids: Collection[int], action: Action, did: str) -> None:
    accounts = select(Account).where(Account.account_id.in_(account_ids)).order_by(Account.account_id)
    for account in ctx.db.scalars(accounts).all() if account_ids else ():
        record(ctx, site.subject, action, f"{did} {account.name}", account_id=account.account_id)
