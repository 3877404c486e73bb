from typing import Any

from pydantic_core import to_json
from pyramid.request import Request
from typing_extensions import TypedDict

from siteops_core.base.caller import SYSTEM, Right
from siteops_core.base.context import Context
from siteops_core.base.errors import Forbidden
from siteops_core.base.schemas import Input
from siteops_core.base.settings import SettingsGroup
from siteops_core.base.stored_values import api_url, public_url
from siteops_core.base.web.endpoints import Trait, endpoint
from siteops_core.base.web.replies import JsonText
from siteops_core.organization.configuration.reading import global_defaults, shown_configuration
from siteops_core.sites.ingest.account_rows import account_and_member_rows
from siteops_core.sites.ingest.cli_token import cli_token, is_cli_token
from siteops_core.sites.ingest.provider_rows import provider_rows
from siteops_core.sites.ingest.rows import WorkerRow, domain_link_rows, domain_rows
from siteops_core.sites.ingest.site_rows import every_site_and_environment, share_rows


class Handshake(Input):
    token: Any = None
    """The CLI token. An administrator needs none."""


class Everything(TypedDict):
    token: str
    api_url: str
    gui_url: str
    configurations: dict[str, Any]
    defaults: dict[str, Any]
    sites: list[WorkerRow]
    environments: list[WorkerRow]
    accounts: list[WorkerRow]
    providers: list[WorkerRow]
    domains: list[WorkerRow]
    account_site: list[WorkerRow]
    account_domain: list[WorkerRow]
    account_user: list[WorkerRow]


@endpoint(
    "POST",
    "/cli/connect",
    needs=Right.PUBLIC,
    takes_any_field=True,
    writes=False,
    traits=Trait.GRANTS,
    described_as=Everything,
)
def connect_client(ctx: Context, request: Request, body: Handshake) -> JsonText:
    """Everything that an ingest client keeps a copy of, for an administrator or the CLI token."""
    if not (ctx.caller.is_admin or is_cli_token(ctx, request, body.token)):
        message = "Send an administrator's credentials, or the CLI token."
        raise Forbidden(message, code="rest_forbidden", status=403 if ctx.caller.user_id else 401)
    ctx.caller = SYSTEM
    sites, environments = every_site_and_environment(ctx)
    accounts, members = account_and_member_rows(ctx)
    rest = {
        "token": cli_token(ctx),
        "api_url": api_url(ctx, "/api"),
        "gui_url": public_url(ctx),
        "configurations": shown_configuration(ctx),
        "defaults": global_defaults(ctx).model_dump(mode="json"),
        "accounts": accounts,
        "providers": provider_rows(ctx),
        "domains": domain_rows(ctx),
        "account_site": share_rows(ctx),
        "account_domain": domain_link_rows(ctx, None),
        "account_user": members,
    }
    return JsonText([to_json(rest)[:-1], b',"sites":[', sites, b'],"environments":[', environments, b"]}"])


@endpoint("GET", "/configs", needs=Right.ADMIN, traits=Trait.GRANTS)
def get_settings(ctx: Context) -> dict[str, Any]:
    """The operator's settings as the service has them, with secrets masked."""
    groups = (ctx.installation.configured(group) for group in SettingsGroup.__subclasses__())
    return {name: value for group in groups for name, value in group.model_dump(mode="json").items()}
