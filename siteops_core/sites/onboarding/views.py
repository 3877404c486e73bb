"""Every route replies with the caller's requests, or for an administrator everyone's."""

from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.web.endpoints import endpoint
from siteops_core.sites.onboarding.requesting import add_request, change_request, find_request, move, shown_requests
from siteops_core.sites.onboarding.schemas import AddRequest, ChangeRequest, ChooseRequest, ShownRequest


@endpoint("GET", "/site-requests", needs=Right.LOGIN)
def list_site_requests(ctx: Context) -> list[ShownRequest]:
    """The caller's requests for new sites; for an administrator, everyone's."""
    return shown_requests(ctx)


@endpoint("GET", "/requested-sites", needs=Right.LOGIN)
def list_requested_sites(ctx: Context) -> list[ShownRequest]:
    """The same as `GET /site-requests`."""
    return shown_requests(ctx)


@endpoint("POST", "/site-requests", needs=Right.LOGIN)
def request_site(ctx: Context, body: AddRequest) -> list[ShownRequest]:
    """Ask the operator for a new site."""
    add_request(ctx, body.request)
    return shown_requests(ctx)


@endpoint("POST", "/site-requests/continue", needs=Right.LOGIN)
def advance_site_request(ctx: Context, body: ChooseRequest) -> list[ShownRequest]:
    """Move a request one step on, as an administrator."""
    move(ctx, body.request, 1)
    return shown_requests(ctx)


@endpoint("POST", "/site-requests/back", needs=Right.LOGIN)
def return_site_request(ctx: Context, body: ChooseRequest) -> list[ShownRequest]:
    """Move a request one step back, as an administrator."""
    move(ctx, body.request, -1)
    return shown_requests(ctx)


@endpoint("PUT", "/site-requests/update", needs=Right.LOGIN)
def update_site_request(ctx: Context, body: ChangeRequest) -> list[ShownRequest]:
    """Save a request's name, notes and url."""
    change_request(ctx, body.request)
    return shown_requests(ctx)


@endpoint("POST", "/site-requests/delete", needs=Right.LOGIN)
def delete_site_request(ctx: Context, body: ChooseRequest) -> list[ShownRequest]:
    """Cancel or dismiss a request."""
    ctx.db.delete(find_request(ctx, body.request))
    return shown_requests(ctx)
