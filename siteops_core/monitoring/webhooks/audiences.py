"""Who may hear of an event. It is asked when the event happens, and again at each delivery."""

from dataclasses import dataclass, field

from sqlalchemy import CompoundSelect, func, select, union

from siteops_core.base.context import Context
from siteops_core.organization.accounts.models import Membership
from siteops_core.organization.activity.models import Activity
from siteops_core.organization.activity.reading import readable
from siteops_core.organization.users.identity import caller_of
from siteops_core.organization.users.models import User
from siteops_core.sites.access import reachable
from siteops_core.sites.models import Share, Site


@dataclass(frozen=True)
class Audience:
    user_id: int | None = None
    site_ids: list[int] = field(default_factory=list)
    """Those who reach all of these."""
    activity_log_id: int | None = None
    """Those who may read this entry."""
    administrators: bool = True

    def includes(self, ctx: Context, user_id: int) -> bool:
        if user_id == self.user_id:
            return True
        if (caller := caller_of(ctx, user_id)).is_admin:
            return self.administrators
        if self.activity_log_id:
            entry = select(Activity.activity_log_id).where(Activity.activity_log_id == self.activity_log_id)
            return ctx.db.scalar(entry.where(readable(ctx, caller))) is not None
        reached = select(func.count()).select_from(Site).where(Site.site_id.in_(self.site_ids), reachable(caller))
        return bool(self.site_ids) and ctx.db.scalar(reached) == len(self.site_ids)

    def candidates(self, ctx: Context) -> set[int]:
        """All whom it might include, so that `includes` need not be asked of every subscriber."""
        entry, site = Activity.activity_log_id == self.activity_log_id, Site.site_id.in_(self.site_ids[:1])
        accounts: CompoundSelect[int | None] = union(
            select(Activity.account_id).where(entry),
            select(Activity.payer_id).where(entry),
            select(Site.account_id).where(site),
            select(Site.customer_id).where(site),
            select(Share.account_id).join(Site).where(site),
        )
        members = select(Membership.user_id).where(Membership.account_id.in_(accounts))
        is_near = User.is_admin | User.is_staff | (User.user_id == self.user_id) | User.user_id.in_(members)
        return set(ctx.db.scalars(select(User.user_id).where(is_near)))
