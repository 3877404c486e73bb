"""The one password that opens every repository, SiteOps's own included."""

from siteops_core.base.context import Context
from siteops_core.base.database import upsert
from siteops_core.base.secrets import random_token
from siteops_core.base.stored_values import StoredValue, stored_value

_NAME = "recovery_key"


def recovery_key(ctx: Context) -> str:
    """It is made when first needed, and never changes."""
    if stored_value(ctx, _NAME) is None:
        ctx.db.execute(upsert(ctx.db, StoredValue).values(name=_NAME, value=random_token(43)).on_conflict_do_nothing())
    return str(stored_value(ctx, _NAME))
