"""Which pages of an environment are captured, and the login in front of them."""

from collections.abc import Collection
from contextlib import suppress

from sqlalchemy import delete, select

from siteops_core.base.context import Context
from siteops_core.monitoring.captures.models import PageLogin
from siteops_core.monitoring.captures.schemas import MOST_PAGES, CaptureChoices, as_path
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sites.models import Environment


def choose_pages(ctx: Context, environment: Environment, choices: CaptureChoices) -> None:
    paths = [choice.page for choice in choices.pages]
    paths = list(dict.fromkeys(paths if "/" in paths else ["/", *paths]))
    ctx.locked(environment).capture_pages = [{"page": path} for path in paths]
    if choices.auth:
        ctx.db.execute(delete(PageLogin).where(PageLogin.environment_id == environment.environment_id))
        if choices.auth.username:
            ctx.db.add(PageLogin(environment_id=environment.environment_id, **choices.auth.model_dump()))
    record(ctx, environment.site.subject, Action.UPDATED, f"Changed the capture settings of {environment.label}")


def paths_of(ctx: Context, environment_id: int) -> list[str]:
    """The home page, the chosen pages, and those that the site's plugins bring, such as a checkout."""
    stored = select(Environment.capture_pages, Environment.details["capture_plugin_pages"])
    chosen, found = ctx.db.execute(stored.where(Environment.environment_id == environment_id)).one()
    paths = ["/"]
    for page in [*(each.get("page") for each in chosen), *(found if isinstance(found, list) else ())]:
        with suppress(ValueError):
            paths.append(as_path(page) if isinstance(page, str) else "/")
    return list(dict.fromkeys(paths))[: MOST_PAGES + 1]


def page_url(environment: Environment, path: str) -> str:
    return environment.home_url.rstrip("/") + path


def logins_of(ctx: Context, environment_ids: Collection[int]) -> dict[int, tuple[str, str]]:
    logins = ctx.db.scalars(select(PageLogin).where(PageLogin.environment_id.in_(environment_ids)))
    return {login.environment_id: (login.username, login.password) for login in logins}


def login_of(ctx: Context, environment_id: int) -> tuple[str, str] | None:
    return logins_of(ctx, [environment_id]).get(environment_id)
