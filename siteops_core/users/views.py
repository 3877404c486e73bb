from sqlalchemy import bindparam, select

from siteops_core.accounts.models import Membership
from siteops_core.auth.models import User
from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.web.endpoints import endpoint
from siteops_core.users.schemas import UserRecord

_USER_IN_EACH_ACCOUNT = (
    select(User, Membership.account_id)
    .outerjoin(Membership)
    .where(User.user_id == bindparam("user_id"))
    .order_by(Membership.account_id)
)


@endpoint("GET", "/me", needs=Right.LOGIN)
def get_me(ctx: Context) -> UserRecord:
    """The signed-in user."""
    rows = ctx.db.execute(_USER_IN_EACH_ACCOUNT, {"user_id": ctx.caller.user_id}).all()
    user = rows[0][0]
    return UserRecord(
        user_id=user.user_id,
        username=user.username,
        name=user.name,
        first_name=user.first_name,
        last_name=user.last_name,
        email=user.email,
        roles=["administrator" if user.is_admin else "subscriber"],
        account_ids=[account_id for _, account_id in rows if account_id],
        created_at=user.created_at,
    )
