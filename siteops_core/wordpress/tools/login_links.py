"""A link is a plugin file and a row in the site's options. Deleting the row is what uses the link up."""

import hashlib
import secrets
from datetime import timedelta
from pathlib import Path

from pydantic import BaseModel
from sqlalchemy import delete, select

from siteops_core.base.clock import now
from siteops_core.base.installation import Installation
from siteops_core.base.recurring import recurring
from siteops_core.base.schemas import Count, Line
from siteops_core.jobs.models import Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.starting import start_job
from siteops_core.jobs.work import Work
from siteops_core.sites.fields import HomeUrl
from siteops_core.sites.models import Environment
from siteops_core.wordpress.mu_plugins import place_mu_plugin, remove_mu_plugin
from siteops_core.wordpress.php import run_php
from siteops_core.wordpress.results import checked
from siteops_core.wordpress.tools.models import PlacedLogin

REMOTE = Path(__file__).parent / "remote"
VALID_FOR = timedelta(minutes=5)
MOST_ATTEMPTS = 12


class Wanted(BaseModel):
    wordpress_user: int | None
    email: str
    """The caller's, by which an administrator is chosen when no user is named."""


class Prepared(BaseModel):
    url: HomeUrl
    user_id: Count
    user_login: Line
    expires: Count
    """By the site's clock."""


@operation("magic-login", lane=Lane.LOOKUP, locks=())
def make_link(work: Work, wanted: Wanted) -> Prepared:
    name, token = f"login-{secrets.token_hex(8)}", secrets.token_hex(32)
    connection = work.connection
    with work.writing() as ctx:
        clear_at = now() + VALID_FOR + timedelta(minutes=1)
        ctx.db.add(PlacedLogin(name=name, environment_id=work.environment.environment_id, clear_at=clear_at))
    asked = {**wanted.model_dump(), "option": _option(name), "seconds": VALID_FOR.seconds}
    link = checked(Prepared, run_php(connection, REMOTE / "prepare_login.php", asked, timeout=60))
    settings = {"option": _option(name), "hash": hashlib.sha256(token.encode()).hexdigest()}
    place_mu_plugin(
        connection, name, REMOTE / "login_plugin.php", settings | link.model_dump(include={"user_id", "expires"})
    )
    link.url += f"?siteops_login={token}"
    return link


@operation("clear-magic-login", locks=(), repeatable=True)
def clear_link(work: Work, name: str) -> None:
    remove_mu_plugin(work.connection, name)
    run_php(work.connection, REMOTE / "forget_login.php", {"option": _option(name)})
    with work.writing() as ctx:
        ctx.db.execute(delete(PlacedLogin).where(PlacedLogin.name == name))


@recurring("clear-magic-logins", every=timedelta(minutes=1))
def clear_expired_links(installation: Installation) -> None:
    """Remove what expired login links left on sites."""
    with installation.writing() as ctx:
        expired = select(PlacedLogin, Environment).join(Environment).where(PlacedLogin.clear_at < now())
        for placed, environment in ctx.db.execute(expired.limit(200)).all():
            start_job(ctx, clear_link, placed.name, [environment])
            placed.attempts += 1
            placed.clear_at = now() + VALID_FOR * 2**placed.attempts
            if placed.attempts == MOST_ATTEMPTS:
                ctx.db.delete(placed)


def _option(name: str) -> str:
    return f"siteops-{name}"
