from typing import Any

from pyramid.request import Request

from siteops_core.base.caller import SYSTEM, Right
from siteops_core.base.context import Context
from siteops_core.base.errors import NotFound
from siteops_core.base.web.endpoints import endpoint
from siteops_core.sites.ingest.cli_token import is_cli_token
from siteops_core.sites.ingest.client import settle_report
from siteops_core.sites.ingest.commands import Answer, carry_out


@endpoint("POST", "/api", needs=Right.PUBLIC, takes_any_field=True, calls_out=True, body_limit=32 * 1024 * 1024)
def ingest(ctx: Context, request: Request, body: Any) -> Answer:
    """Carry out an ingest command.

    The body has `command`, `token` (the CLI token) and, as the command needs them, `site_id`, `environment` and `data`.
    """
    if not isinstance(body, dict) or not is_cli_token(ctx, request, body.get("token")):
        raise NotFound("Invalid Token", code="token_invalid")
    ctx.caller = SYSTEM
    ctx.take_write_lock()  # Only now, so that a stranger's post never holds it.
    if "report_id" in body and not settle_report(ctx, body["report_id"]):
        return Answer(response="This report has already been stored.")
    return carry_out(ctx, body)
