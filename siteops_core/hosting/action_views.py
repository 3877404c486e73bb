from sqlalchemy import Select, select

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.errors import NotFound
from siteops_core.base.paging import on_page
from siteops_core.base.web.endpoints import Lookup, endpoint, finder
from siteops_core.hosting.actions import advance
from siteops_core.hosting.models import UNFINISHED, ProviderAction, Status
from siteops_core.hosting.schemas import ActionDetails, ActionsQuery, ShownAction


@finder("provider_action_id")
def find_action(ctx: Context, lookup: Lookup) -> ProviderAction:
    action = ctx.db.get(ProviderAction, lookup.id)
    if action and (ctx.caller.is_admin or action.user_id == ctx.caller.user_id):
        return action
    raise NotFound(f"You have no provider action {lookup.id}.")


@endpoint("GET", "/provider-actions", needs=Right.LOGIN)
def list_provider_actions(ctx: Context, query: ActionsQuery) -> list[ShownAction]:
    """The caller's provider actions that are under way."""
    return _own_actions(ctx, *(Status if query.finished else UNFINISHED))


@endpoint("GET", "/provider-actions/check", needs=Right.LOGIN, calls_out=True)
def check_provider_actions(ctx: Context) -> list[ShownAction]:
    """Ask the hosts now for the progress of the caller's actions, without waiting for a worker."""
    started = _with_status(ctx, Status.STARTED).with_only_columns(ProviderAction.provider_action_id)
    for action_id in ctx.db.scalars(started).all():
        ctx.call_out()
        advance(ctx.installation, action_id, only=Status.STARTED)
    return _own_actions(ctx, *UNFINISHED)


@endpoint("GET", "/provider-actions/{provider_action_id}/run", needs=Right.LOGIN, logged=True, calls_out=True)
def run_provider_action(ctx: Context, action: ProviderAction) -> list[ShownAction]:
    """Run the next step of a waiting action now, without waiting for a worker."""
    ctx.call_out()
    advance(ctx.installation, action.provider_action_id, only=Status.WAITING)
    return _own_actions(ctx, *UNFINISHED)


def _with_status(ctx: Context, *statuses: Status) -> Select[ProviderAction]:
    own = select(ProviderAction).filter_by(user_id=ctx.caller.user_id).where(ProviderAction.status.in_(statuses))
    return own.order_by(ProviderAction.provider_action_id)


def _own_actions(ctx: Context, *statuses: Status) -> list[ShownAction]:
    own = on_page(ctx, _with_status(ctx, *statuses))
    return [
        ShownAction.model_validate({**vars(each), "action": ActionDetails.model_validate(each)})
        for each in ctx.db.scalars(own.execution_options(populate_existing=True))
    ]
