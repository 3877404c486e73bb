from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden, NotFound
from siteops_core.base.schemas import Done
from siteops_core.base.web.endpoints import Lookup, Trait, endpoint, finder
from siteops_core.organization.accounts.models import Membership
from siteops_core.organization.sign_in.confirming import confirm_identity
from siteops_core.organization.users import changing
from siteops_core.organization.users.models import User
from siteops_core.organization.users.roles import role_of
from siteops_core.organization.users.schemas import InvitedUser, Role, UserAdded, UserChange, UserRecord
from siteops_core.organization.users.showing import user_records


@finder("person_id")
def find_user(ctx: Context, lookup: Lookup) -> User:
    """It is not named `user_id`, which in a site's routes is a WordPress user."""
    if not ctx.caller.is_admin and lookup.id != ctx.caller.user_id:
        raise Forbidden("Only an administrator may see other users.", code=lookup.refusal)
    if user := ctx.db.get(User, lookup.id):
        return user
    raise NotFound(f"There is no user {lookup.id}.")


@endpoint("GET", "/users", needs=Right.LOGIN)
def list_users(ctx: Context) -> list[UserRecord]:
    """All users, by name. The list is empty for anyone but an administrator."""
    return user_records(ctx) if ctx.caller.is_admin else []


@endpoint("POST", "/users", needs=Right.ADMIN, calls_out=True, traits=Trait.GRANTS)
def create_user(ctx: Context, body: InvitedUser) -> UserAdded:
    """Add a user, and mail them a link to choose a password."""
    if body.role is not Role.CUSTOMER:
        confirm_identity(ctx, body)
    ctx.take_write_lock()
    return UserAdded(user_id=changing.create(ctx, body).user_id)


@endpoint("GET", "/users/{person_id}", needs=Right.ADMIN, versioned=changing.editable_user)
def get_user(ctx: Context, user: User) -> UserRecord:
    """A user."""
    return user_records(ctx, User.user_id == user.user_id)[0]


@endpoint(
    "PUT",
    "/users/{person_id}",
    needs=Right.ADMIN,
    versioned=changing.editable_user,
    calls_out=True,
    traits=Trait.GRANTS,
)
def update_user(ctx: Context, user: User, body: UserChange) -> UserRecord:
    """Change a user's names, address, role or accounts."""
    if body.email not in (None, user.email) or body.role not in (None, role_of(user), Role.CUSTOMER):
        confirm_identity(ctx, body)
    changing.change(ctx, ctx.locked(user), body)
    return get_user(ctx, user)


@endpoint("DELETE", "/users/{person_id}", needs=Right.ADMIN, traits=Trait.GRANTS)
def delete_user(ctx: Context, user: User) -> Done:
    """Delete another user, who owns no account. All of their access ends at once."""
    changing.remove(ctx, user)
    return Done()


@endpoint("GET", "/users/{person_id}/accounts", needs=Right.LOGIN)
def list_user_accounts(ctx: Context, user: User) -> list[int]:
    """The ids of a user's accounts, for that user or an administrator."""
    own = select(Membership.account_id).filter_by(user_id=user.user_id).order_by(Membership.account_id)
    return list(ctx.db.scalars(own))
