from siteops_core.base.caller import Right
from siteops_core.base.context import Context
from siteops_core.base.schemas import Id, Link
from siteops_core.base.web.endpoints import endpoint
from siteops_core.jobs.results import result_of
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.organization.users.identity import current_user
from siteops_core.sites.models import Environment
from siteops_core.wordpress.tools.login_links import Wanted, make_link

PATH = "/sites/{site_id}/{environment}/magiclogin"


@endpoint("GET", PATH, needs=Right.SITES, calls_out=True, refusal="token_invalid")
def magic_login(ctx: Context, environment: Environment) -> Link:
    """A link that signs in once, within five minutes, as the administrator whose email is most like the caller's."""
    return _link(ctx, environment, None)


@endpoint(
    "GET",
    PATH + "/{wordpress_user}",
    needs=Right.SITES,
    calls_out=True,
    refusal="token_invalid",
    patterns={"wordpress_user": "[0-9]+"},
)
def magic_login_as(ctx: Context, environment: Environment, wordpress_user: Id) -> Link:
    """A link that signs in once, within five minutes, as the WordPress user with this ID."""
    return _link(ctx, environment, wordpress_user)


def _link(ctx: Context, environment: Environment, wordpress_user: int | None) -> Link:
    wanted = Wanted(wordpress_user=wordpress_user, email=current_user(ctx).email)
    link = result_of(ctx, make_link, wanted, environment, statuses={"not_found": 404})
    said = f"Made a link to sign in to {environment.label} as {link.user_login}"
    record(ctx, environment.site.subject, Action.EXECUTED, said, environment=environment.environment)
    return Link(url=link.url)
