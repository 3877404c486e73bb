from sqlalchemy import select

from siteops_core.base.caller import Right
from siteops_core.base.clock import as_unix, now
from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict, Forbidden, NotFound
from siteops_core.base.mail import Mail
from siteops_core.base.paging import on_page
from siteops_core.organization.accounts.access import reach_account
from siteops_core.organization.users.identity import current_user
from siteops_core.organization.users.operator import alert_operator
from siteops_core.sites.onboarding.models import SiteRequest, Step
from siteops_core.sites.onboarding.schemas import NewRequest, RequestFields, RequestKey, ShownRequest


def shown_requests(ctx: Context) -> list[ShownRequest]:
    every = select(SiteRequest).order_by(SiteRequest.created_at, SiteRequest.user_id)
    wanted = every if ctx.caller.is_admin else every.filter_by(user_id=ctx.caller.user_id)
    return [ShownRequest.model_validate(each) for each in ctx.db.scalars(on_page(ctx, wanted))]


def add_request(ctx: Context, new: NewRequest) -> None:
    account, user = reach_account(ctx, new.account_id, Right.SITES), ctx.locked(current_user(ctx))
    created_at = new.created_at or as_unix(now())
    while ctx.db.get(SiteRequest, (user.user_id, created_at)):
        created_at += 1
    ctx.db.add(SiteRequest(user_id=user.user_id, created_at=created_at, **new.model_dump(exclude={"created_at"})))
    facts = {"Site": new.name, "Account": account.name, "By": f"{user.name}, {user.email}"}
    alert_operator(ctx, Mail(f"New site request: {new.name}", [new.notes] if new.notes else [], facts))


def find_request(ctx: Context, key: RequestKey) -> SiteRequest:
    user_id = key.user_id or ctx.caller.user_id
    may_see = ctx.caller.is_admin or user_id == ctx.caller.user_id
    if may_see and (found := ctx.db.get(SiteRequest, (user_id, key.created_at))):
        return ctx.locked(found)
    raise NotFound("There is no site request with this user_id and created_at.")


def move(ctx: Context, key: RequestKey, steps: int) -> None:
    if not ctx.caller.is_admin:
        raise Forbidden("Only an administrator may move a site request.")
    request = find_request(ctx, key)
    if not Step.REQUESTED <= request.step + steps <= Step.FINISHED:
        raise Conflict(f"The request is at step {request.step} of 4, and can go no further that way.")
    request.step += steps
    request.processing_at = (request.processing_at or now()) if request.step >= Step.BEING_PREPARED else None
    request.ready_at = (request.ready_at or now()) if request.step >= Step.READY else None


def change_request(ctx: Context, sent: RequestFields) -> None:
    request = find_request(ctx, sent)
    if sent.url not in (None, request.url) and not ctx.caller.is_admin:
        raise Forbidden("Only an administrator may set a site request's url.")
    for name, value in sent.model_dump(include={"name", "notes", "url"}, exclude_none=True).items():
        setattr(request, name, value)
