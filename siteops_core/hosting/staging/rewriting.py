"""Search and replace in a site's database, and the check that WordPress can use the result."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel

from siteops_core.backups.exclusions import never_saved
from siteops_core.hosting.staging.surveys import REMOTE, StagedTables, run_on_tables
from siteops_core.jobs.work import Failed, Work
from siteops_core.sdk import SiteConnection
from siteops_core.wordpress.front_page import FrontPage
from siteops_core.wordpress.php import run_php
from siteops_core.wordpress.transfer.frames import checking_answer
from siteops_core.wordpress.transfer.layout import find_layout

Moves = Sequence[tuple[str, str]]
"""Old and new. Of addresses, the first is the site's own."""


class _Rewritten(BaseModel):
    changed: int
    left: list[str]
    """Where the old address remains, and why."""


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
) -> list[str]:
    """Returns where the old address remains."""
    moves = [(old, new) for old, new in dict.fromkeys(addresses) if old and new]
    result = run_on_tables(connection, "rewrite.php", tables, addresses=moves, folders=folders, options=dict(options))
    return _told(work, result, f"Replaced {moves[0][0]} with {moves[0][1]} in {{:,}} values." if moves else "")


def rewrite_files(work: Work, addresses: Moves, *, is_copy: bool) -> list[str]:
    """Styles and the like that plugins have generated. Code and documents are only searched."""
    if not (moves := [(old, new) for old, new in dict.fromkeys(addresses) if old and new and old != new]):
        return []
    layout = find_layout(work.connection)
    places = {"layout": layout.model_dump(), "unsaved": never_saved(work, layout.home, layout)}
    result = run_on_tables(work.connection, "rewrite_files.php", None, addresses=moves, is_copy=is_copy, **places)
    return _told(work, result, "Replaced the address in {:,} files.")


def _told(work: Work, result: object, count: str) -> list[str]:
    with checking_answer():
        rewritten = _Rewritten.model_validate(result)
    if count:
        work.say(count.format(rewritten.changed))
    for place in rewritten.left[:200]:
        work.say(f"The old address remains in {place}.")
    return rewritten.left


def verify(connection: SiteConnection, home: str) -> None:
    with checking_answer():
        settled = _Settled.model_validate(run_php(connection, REMOTE / "settle.php"))
    if settled.home != home:
        raise Failed(f"The site's address should now be {home}, but it is {settled.home[:300]}.", code="not_verified")
    if not settled.has_roles:
        raise Failed("WordPress finds no user roles, so nobody could sign in.", code="not_verified")


def verify_front_page(page: FrontPage) -> None:
    if problem := page.look_again():
        raise Failed(f"The change was made, but the front page no longer works. {problem}", code="not_verified")
