"""Who may use a provider row: its owner and administrators, and everyone if it is shared."""

from sqlalchemy import ColumnElement, false, select, true

from siteops_core.base.caller import Caller
from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, NotFound
from siteops_core.base.web.endpoints import Lookup, finder
from siteops_core.providers.models import SHARED, Provider


def owned(caller: Caller) -> ColumnElement[bool]:
    """The SQL condition on `Provider` for seeing a row's credentials or changing it."""
    if caller.is_admin:
        return true()
    return Provider.user_id == caller.user_id if caller.user_id else false()


def usable(caller: Caller) -> ColumnElement[bool]:
    return owned(caller) | (Provider.user_id == SHARED) if caller.user_id else owned(caller)


def reach_provider(ctx: Context, provider_id: int, refusal: str = "permission_denied") -> Provider:
    """A row that the caller may use. Only an administrator learns whether another exists."""
    if row := ctx.db.scalar(select(Provider).where(Provider.provider_id == provider_id, usable(ctx.caller))):
        return row
    if ctx.caller.is_admin:
        raise NotFound(f"There is no provider {provider_id}.")
    raise Forbidden("There is no such provider, or it belongs to someone else.", code=refusal)


def owns(caller: Caller, row: Provider) -> bool:
    return caller.is_admin or (not row.is_shared and row.user_id == caller.user_id)


def require_owner(ctx: Context, row: Provider) -> None:
    if not owns(ctx.caller, row):
        raise Forbidden("Only an administrator may do this with a shared provider.")


def shared_row(ctx: Context, slug: str) -> Provider | None:
    return _oldest(ctx, slug, SHARED)


def own_row(ctx: Context, slug: str) -> Provider | None:
    return _oldest(ctx, slug, ctx.caller.user_id) if ctx.caller.user_id else None


def _oldest(ctx: Context, slug: str, user_id: int) -> Provider | None:
    rows = select(Provider).filter_by(provider=slug, user_id=user_id)
    return ctx.db.scalar(rows.order_by(Provider.provider_id).limit(1))


@finder("provider_id")
def find_provider(ctx: Context, lookup: Lookup) -> Provider:
    return reach_provider(ctx, lookup.id, lookup.refusal)
