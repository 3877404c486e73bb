"""The pages of an environment that we look at, and the login in front of them."""

from collections.abc import Collection
from contextlib import suppress
from urllib.parse import urlsplit

from sqlalchemy import ForeignKey, select
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.context import Context
from siteops_core.base.tables import EncryptedText, Record
from siteops_core.sites.models import Environment

MOST_PAGES = 100


class PageLogin(Record):
    """The basic authentication in front of an environment's pages."""

    __tablename__ = "page_logins"

    environment_id: Mapped[int] = mapped_column(
        ForeignKey("environments.environment_id", ondelete="CASCADE"), primary_key=True
    )
    username: Mapped[str] = mapped_column(EncryptedText)
    password: Mapped[str] = mapped_column(EncryptedText)


def as_path(page: str) -> str:
    """A pasted URL loses its host, so that no page lies on another site. Ingest joins paths with commas."""
    parts = urlsplit(page.strip())
    path = "/" + parts.path.replace("\\", "/").lstrip("/") + (f"?{parts.query}" if parts.query else "")
    return path.replace(",", "%2C").replace(" ", "%20")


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
