"""Which pages of an environment are captured, and the login in front of them."""

from sqlalchemy import delete

from siteops_core.base.context import Context
from siteops_core.monitoring.captures.schemas import CaptureChoices
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import record
from siteops_core.sites.models import Environment
from siteops_core.sites.pages import PageLogin


def choose_pages(ctx: Context, environment: Environment, choices: CaptureChoices) -> None:
    paths = [choice.page for choice in choices.pages]
    paths = list(dict.fromkeys(paths if "/" in paths else ["/", *paths]))
    ctx.locked(environment).capture_pages = [{"page": path} for path in paths]
    if choices.auth:
        ctx.db.execute(delete(PageLogin).where(PageLogin.environment_id == environment.environment_id))
        if choices.auth.username:
            ctx.db.add(PageLogin(environment_id=environment.environment_id, **choices.auth.model_dump()))
    record(ctx, environment.site.subject, Action.UPDATED, f"Changed the capture settings of {environment.label}")
