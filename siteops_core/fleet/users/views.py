from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Invalid
from siteops_core.base.known_fields import hint
from siteops_core.base.web.endpoints import endpoint
from siteops_core.base.web.replies import JsonItems
from siteops_core.fleet.users.index import search_users
from siteops_core.fleet.users.operations import OPERATIONS
from siteops_core.fleet.users.schemas import (
    Deed,
    FoundUser,
    PasswordReset,
    RoleChange,
    UserAddition,
    UserChoice,
    UserOrder,
    UserQuery,
    UserRemoval,
)
from siteops_core.jobs.commands.recording import record_run
from siteops_core.jobs.commands.schemas import DryRun
from siteops_core.jobs.commands.targets import dry_run_of, targets_of
from siteops_core.jobs.results import answer
from siteops_core.jobs.schemas import JobState, Queued
from siteops_core.jobs.starting import start_job
from siteops_core.sites.models import Environment

Started = JobState | Queued | DryRun
USUAL_ROLES = ("administrator", "editor", "author", "contributor", "subscriber")


@endpoint("GET", "/wordpress-users", needs=Right.SITES, described_as=list[FoundUser])
def search_wordpress_users(ctx: Context, query: UserQuery) -> JsonItems:
    """The users of the caller's sites who have more than a subscriber's or customer's rights, by site name."""
    return search_users(ctx, query)


@endpoint("POST", "/wordpress-users/lookup", needs=Right.SITES, calls_out=True)
def look_up_wordpress_user(ctx: Context, body: UserChoice) -> Started:
    """Ask the sites themselves for a user, which also finds subscribers and customers."""
    return _start(ctx, Deed.LOOK_UP, body)


@endpoint("POST", "/wordpress-users/add", needs=Right.SITES, calls_out=True)
def add_wordpress_user(ctx: Context, body: UserAddition) -> Started:
    """Give someone an account on the targets."""
    return _start(ctx, Deed.ADD, body)


@endpoint("POST", "/wordpress-users/remove", needs=Right.SITES, calls_out=True)
def remove_wordpress_user(ctx: Context, body: UserRemoval) -> Started:
    """Delete someone's account on the targets, and give their content to another administrator."""
    return _start(ctx, Deed.REMOVE, body)


@endpoint("POST", "/wordpress-users/set-role", needs=Right.SITES, calls_out=True)
def set_wordpress_role(ctx: Context, body: RoleChange) -> Started:
    """Change someone's role on the targets."""
    return _start(ctx, Deed.SET_ROLE, body)


@endpoint("POST", "/wordpress-users/reset-password", needs=Right.SITES, calls_out=True)
def reset_wordpress_password(ctx: Context, body: PasswordReset) -> Started:
    """Replace someone's password on the targets, and sign them out."""
    return _start(ctx, Deed.RESET_PASSWORD, body)


@endpoint("POST", "/wordpress-users/end-sessions", needs=Right.SITES, calls_out=True)
def end_wordpress_sessions(ctx: Context, body: UserChoice) -> Started:
    """Sign someone out of the targets."""
    return _start(ctx, Deed.END_SESSIONS, body)


def _start(ctx: Context, deed: Deed, body: UserChoice) -> Started:
    targets = targets_of(ctx, body)
    order = UserOrder(deed=deed, **body.model_dump(include=set(UserOrder.model_fields)))
    if isinstance(body, UserAddition) and body.email:
        order.user = body.email
    if order.role:
        order.role = _known_role(ctx, order.role, targets)
    if body.dry_run:
        return dry_run_of(targets)
    job = start_job(ctx, OPERATIONS[deed], order, targets)
    record_run(ctx, job, targets, f"{deed} for the WordPress user {order.user}")
    return answer(ctx, job, in_background=body.in_background)


def _known_role(ctx: Context, role: str, targets: list[Environment]) -> str:
    if role.lower() in USUAL_ROLES:
        return role.lower()
    chosen = Environment.environment_id.in_([each.environment_id for each in targets])
    lists = ctx.db.scalars(select(Environment.details["roles"]).where(chosen))
    known = {*USUAL_ROLES, *(str(name) for each in lists if isinstance(each, list) for name in each)}
    if role not in known:
        said = f"none of these sites had the role {role} when it was last synced. {hint(role, known)}"
        raise Invalid("role", said, code="unknown_role")
    return role
