"""Whether a site works, and whether it works less well than it did."""

import secrets
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from siteops_core.jobs.work import Work
from siteops_core.sdk import SiteConnection, Step, StepFailed
from siteops_core.sites.pages import login_of, paths_of
from siteops_core.updates.settings import UpdateSettings
from siteops_core.wordpress.pages import MOST_BYTES, Visit, visit
from siteops_core.wordpress.php import Boot, run_php

REMOTE = Path(__file__).parent / "remote"
HOME, LOGIN, LOADING = "Home page", "Login page", "Loading WordPress"
SITE_STEPS = (Step.PHP, Step.WORDPRESS, Step.DATABASE)


class _Traces(BaseModel):
    home_url: str = ""
    fatal_errors: list[str] = []
    database: str = ""


class Health(_Traces):
    pages: dict[str, str]
    """The URL of each page, by its name."""
    problems: dict[str, str]
    """By the name of the check. Those that passed are left out."""

    def why_unfit(self) -> str | None:
        """Other pages may be hidden or gone on purpose, and are simply not counted on."""
        return _sentences({name: self.problems[name] for name in (LOADING, HOME) if name in self.problems})

    def what_broke_since(self, before: "Health", *, with_logs: bool = True) -> str | None:
        broken = {name: problem for name, problem in self.problems.items() if name not in before.problems}
        if with_logs and (logged := [each for each in self.fatal_errors if each not in before.fatal_errors]):
            broken["New in the error log"] = logged[0][:400]
        return _sentences(broken)


def check_health(work: Work, connection: SiteConnection, before: Health | None = None) -> Health:
    """With `before`, the same pages are visited. A server that cannot be reached raises, as it says nothing."""
    problems = {}
    try:
        login_url = run_php(connection, REMOTE / "loads.php", boot=Boot.FULL, timeout=120)
    except StepFailed as failure:
        login_url, problems[LOADING] = None, _reason(failure)
    pages = before.pages if before else _pages(work, _traces(connection).home_url, login_url)
    login = basic_login(work)
    for name, url in pages.items():
        expected_to_work = name not in before.problems if before else name == HOME
        seen = _visit(work, url, login)
        if seen.problem and expected_to_work:  # One failure may be a blip, and is not enough to blame an update.
            seen = _visit(work, url, login)
        if seen.problem:
            problems[name] = seen.problem
        # A fatal error in mid-page comes with status 200 and no message. A minified page may never have had an end.
        if not (seen.page and _has_end(seen.page.body)) and (before is None or not seen.problem):
            problems[f"{name}, at its end"] = "It breaks off before </html>."
    return Health(**_traces(connection).model_dump(), pages=pages, problems=problems)


def let_settle(work: Work) -> None:
    """A web server goes on running the old code until its opcode cache looks at the files again."""
    work.cancelled.wait(work.installation.configured(UpdateSettings).update_settle_seconds)


def uncached(url: str) -> str:
    return f"{url}{'&' if urlsplit(url).query else '?'}siteops-check={secrets.token_hex(6)}"


def basic_login(work: Work) -> tuple[str, str] | None:
    with work.reading() as ctx:
        return login_of(ctx, work.environment.environment_id)


def _visit(work: Work, url: str, login: tuple[str, str] | None) -> Visit:
    return visit(uncached(url), allowed_hosts=work.installation.settings.allow_private_hosts, login=login)


def _has_end(body: bytes) -> bool:
    return len(body) >= MOST_BYTES or b"</html>" in body.lower()


def _pages(work: Work, home_url: str, login_url: object) -> dict[str, str]:
    home = (home_url or work.environment.home_url).rstrip("/")
    is_own = isinstance(login_url, str) and login_url.startswith(f"{home}/")
    pages = {HOME: f"{home}/", LOGIN: str(login_url) if is_own else f"{home}/wp-login.php"}
    with work.reading() as ctx:
        return pages | {f"Page {path}": home + path for path in paths_of(ctx, work.environment.environment_id)[1:]}


def _traces(connection: SiteConnection) -> _Traces:
    try:
        return _Traces.model_validate(run_php(connection, REMOTE / "traces.php", output_limit=1_000_000))
    except StepFailed as failure:
        _reason(failure)
    except ValidationError:
        pass
    return _Traces()


def _reason(failure: StepFailed) -> str:
    if failure.step not in SITE_STEPS:
        raise failure
    return failure.reason


def _sentences(problems: dict[str, str]) -> str | None:
    return " ".join(f"{name}: {problem.rstrip('.')}." for name, problem in problems.items()) or None
