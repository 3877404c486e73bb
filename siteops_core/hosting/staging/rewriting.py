"""Search and replace in a site's database, and the check that WordPress can use the result."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel

from siteops_core.hosting.staging.surveys import REMOTE, StagedTables, run_on_tables
from siteops_core.jobs.work import Failed, Work
from siteops_core.sdk import SiteConnection
from siteops_core.sites.pages import login_of
from siteops_core.wordpress.pages import Visit, visit
from siteops_core.wordpress.php import run_php
from siteops_core.wordpress.transfer.frames import checking_answer

Moves = Sequence[tuple[str, str]]
"""Old and new. Of addresses, the first is the site's own."""


class _Rewritten(BaseModel):
    changed: int
    left: list[str]


class _Settled(BaseModel):
    home: str
    has_roles: bool


def rewrite(
    work: Work,
    connection: SiteConnection,
    tables: StagedTables = None,
    *,
    addresses: Moves = (),
    folders: Moves = (),
    options: Mapping[str, str],
) -> None:
    moves = [(old, new) for old, new in dict.fromkeys(addresses) if old and new]
    result = run_on_tables(connection, "rewrite.php", tables, addresses=moves, folders=folders, options=dict(options))
    with checking_answer():
        rewritten = _Rewritten.model_validate(result)
    if moves:
        work.say(f"Replaced {moves[0][0]} with {moves[0][1]} in {rewritten.changed:,} values.")
    for column in rewritten.left:
        work.say(f"Some values in {column} keep the old address: with the new one they are too long or not unique.")


def verify(connection: SiteConnection, home: str) -> None:
    """It also empties the object cache, which would go on serving the old values."""
    with checking_answer():
        settled = _Settled.model_validate(run_php(connection, REMOTE / "settle.php"))
    if settled.home != home:
        raise Failed(f"The site's address should now be {home}, but it is {settled.home[:300]}.", code="not_verified")
    if not settled.has_roles:
        raise Failed("WordPress finds no user roles, so nobody could sign in.", code="not_verified")


def front_page(work: Work, home: str) -> Visit:
    with work.reading() as ctx:
        login = login_of(ctx, work.environment.environment_id)
    return visit(f"{home}/", allowed_hosts=work.installation.settings.allow_private_hosts, login=login)


def verify_front_page(work: Work, home: str, *, worked_before: bool) -> None:
    """A page that did not work before, perhaps for a password or a firewall, says nothing about the change."""
    if not worked_before:
        work.say("The front page was not checked, because it did not answer properly before either.")
    elif front_page(work, home).problem and (problem := front_page(work, home).problem):
        raise Failed(f"The change was made, but {home} no longer works. {problem}", code="not_verified")
