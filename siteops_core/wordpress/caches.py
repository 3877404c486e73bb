"""Emptying a site's object, page and opcode caches. Call `purge_caches` after anything that changes a site."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel, RootModel

from siteops_core.jobs.work import Work
from siteops_core.sdk import SiteConnection, Step, StepFailed
from siteops_core.sites.models import Environment
from siteops_core.wordpress.front_page import visit_site
from siteops_core.wordpress.php import Boot, WordPressNotFound, may_pass, run_php
from siteops_core.wordpress.results import checked

_REMOTE = Path(__file__).parent / "remote"


@dataclass(frozen=True)
class PurgingCaches:
    """For whoever knows of a cache in front of the site. A subscriber may call out."""

    environment: Environment
    notes: list[str] = field(default_factory=list)


class _Addresses(BaseModel):
    home: str
    core: str


class _Left(RootModel[list[str]]):
    pass


def purge_caches(work: Work, connection: SiteConnection | None = None, *, needs_database: bool = False) -> list[str]:
    """Says and returns what could not be emptied. It fails only if the site, or a database that it `needs`, is down."""
    connection = connection or work.connection
    purging = PurgingCaches(work.environment)
    try:
        purging.notes.extend(_purge_on_site(work, connection))
    except WordPressNotFound:
        pass
    except StepFailed as error:
        if may_pass(error) and (needs_database or error.step is not Step.DATABASE):
            raise
        purging.notes.append(f"WordPress does not start, so its caches were not emptied. {error}")
    with work.installation.calling_out() as ctx:
        ctx.publish(purging)
    for note in purging.notes:
        work.say(note)
    return purging.notes


def _purge_on_site(work: Work, connection: SiteConnection) -> list[str]:
    """The web server's PHP has an opcode cache and an APCu of its own, which only a request can reach."""
    name = f"siteops-purge-{secrets.token_hex(16)}.php"
    placing = {"name": name, "code": (_REMOTE / "purge_by_request.php").read_text()}
    found = checked(_Addresses, run_php(connection, _REMOTE / "prepare_purge.php", placing))
    # After a launch the new address may still lead to another server.
    home = work.environment.home_url.rstrip("/") or found.home
    core = home + found.core.removeprefix(found.home) if found.core.startswith(found.home) else found.core
    answer, notes = visit_site(work, f"{core}/{name}", timeout=10).page, []
    if not (answer and answer.body == b"emptied"):
        notes.append("The web server's opcode cache could not be reached. It sees new files when it next checks them.")
    try:
        left = run_php(connection, _REMOTE / "purge.php", {"name": name}, boot=Boot.FULL)
    except StepFailed as error:
        notes.append(f"The plugins could not be asked to empty their caches. {error}")
        left = run_php(connection, _REMOTE / "purge.php", {"name": name})
    return notes + [f"Some files in {folder[:300]} could not be deleted." for folder in checked(_Left, left).root[:20]]
