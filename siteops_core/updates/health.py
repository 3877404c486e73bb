"""Whether a site works, and whether it works less well than it did.

Any change to a site can be judged so: `check_health` before it, `let_settle` and `check_health` after it, and then
`what_broke_since`.
"""

import html
import secrets
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, ValidationError

from siteops_core.jobs.work import Work
from siteops_core.sdk import SiteConnection, Step, StepFailed
from siteops_core.sites.models import Environment
from siteops_core.sites.pages import login_of, paths_of
from siteops_core.updates.extending import further_problems
from siteops_core.updates.networks import Network, network_of
from siteops_core.updates.rules import rules_of
from siteops_core.updates.settings import UpdateSettings
from siteops_core.wordpress.caches import purge_caches
from siteops_core.wordpress.pages import MOST_BYTES, Visit, uncached, visit
from siteops_core.wordpress.php import Boot, run_php

REMOTE = Path(__file__).parent / "remote"
HOME, LOGIN, ADMIN = "Home page", "Login page", "Admin page"
LOADING, LOADING_ADMIN = "Loading WordPress", "Loading wp-admin and cron"
SITE_STEPS = (Step.PHP, Step.WORDPRESS, Step.DATABASE)
MANY_HOOKS = 5
"""A plugin that set this many hooks, and now sets none, has given up."""
_SIGNED_IN = ", signed in"
_SUBSITE = "Network site "
_OF_A_PLUGIN = "Check "
_SERVER_ERROR = "answers with status 5"
_Short = Annotated[str, Field(max_length=2000)]


class Running(BaseModel):
    file: _Short = ""
    hooks: int = 0
    lacks: _Short = ""


class _Loaded(BaseModel):
    home_url: _Short = ""
    login_url: _Short = ""
    core_url: _Short = ""
    post_url: _Short = ""
    running: dict[str, Running] = {}
    is_network: bool = False
    user_id: int = 0
    cookie: Annotated[str, Field(pattern=r"^[ -~]*$", max_length=4000)] = ""


class _Traces(BaseModel):
    home_url: str = ""
    fatal_errors: list[str] = []
    database: str = ""
    active_plugins: list[str] | None = Field(default=None, exclude=True)


class Health(_Traces):
    pages: dict[str, str]
    """The URL of each page, by its name."""
    problems: dict[str, str]
    """By the name of the check. Those that passed are left out."""
    running: dict[str, Running] = {}
    """The active plugins and theme, by names such as `plugin akismet`."""
    left_out: list[str] = []
    """Those that run only on sites of a network that are not visited."""

    def why_unfit(self) -> str | None:
        """Other pages may be hidden or gone on purpose, and are simply not counted on."""
        return _sentences({name: self.problems[name] for name in (LOADING, HOME) if name in self.problems})

    def what_is_unchecked(self, changed: str = "") -> str | None:
        """Of the pages that matter, those that fail already, and so can say nothing about a change."""
        if changed in self.left_out:
            return f"Not checked: the {changed} runs only on sites of the network that were not visited."
        that_matter = ("Page /", "Text ", _SUBSITE, _OF_A_PLUGIN)
        failing = [name for name in self.problems if name == ADMIN or name.startswith(that_matter)]
        names = [name for name in failing if not name.endswith(", at its end")]
        return f"Not checked, as they failed before too: {'; '.join(names[:10])}." if names else None

    def what_broke_since(
        self, before: "Health", *, with_logs: bool = True, may_stop: Collection[str] = ()
    ) -> str | None:
        """`may_stop` names the plugins and themes that need not be running any more."""
        broken = {name: said for name, said in self.problems.items() if _is_worse(said, before.problems.get(name))}
        # An error page has an end, which the feed or Ajax answer that takes its place never had.
        for name in before.problems:
            broken.pop(f"{name}, at its end", None)
        for name, was in before.running.items() if LOADING not in self.problems else ():
            if name not in may_stop and (why := _why_stopped(was, self.running.get(name))):
                broken[f"The {name}"] = why
        if with_logs and (logged := [each for each in self.fatal_errors if each not in before.fatal_errors]):
            broken["New in the error log"] = logged[0][:400]
        return _sentences(broken)


def check_health(work: Work, connection: SiteConnection, before: Health | None = None) -> Health:
    """With `before`, the same pages are visited. A server that cannot be reached raises, as it says nothing."""
    problems, loaded, session = {}, _Loaded(), secrets.token_hex(22)
    try:
        answer = run_php(connection, REMOTE / "loads.php", {"session": session}, boot=Boot.FULL, timeout=120)
        loaded = _Loaded.model_validate(answer)
        includes = [REMOTE / "as_administrator.php"]
        run_php(connection, REMOTE / "loads_in_admin.php", boot=Boot.FULL, includes=includes, timeout=120)
    except StepFailed as failure:
        problems[LOADING_ADMIN if loaded.model_fields_set else LOADING] = reason_of(failure)
    except ValidationError:
        problems[LOADING] = "Its answer cannot be read."
    network = network_of(connection) if loaded.is_network and not before else Network()
    pages = before.pages if before else _pages(work, connection, loaded, network)
    problems |= _visit_pages(work, pages, loaded.cookie, before)
    with work.reading() as ctx:
        problems |= {_OF_A_PLUGIN + name: said for name, said in further_problems(ctx, work, connection).items()}
    traces = _traces(connection, {"user_id": loaded.user_id, "session": session})
    # A plugin may have switched itself off when wp-admin was opened.
    active = traces.active_plugins
    running = {name: it for name, it in loaded.running.items() if active is None or not it.file or it.file in active}
    left_out = (before or network).left_out
    return Health(**traces.model_dump(), pages=pages, problems=problems, running=running, left_out=left_out)


def let_settle(work: Work, connection: SiteConnection | None = None) -> list[str]:
    """A web server goes on running the old code until its opcode cache is emptied. Returns what could not be."""
    notes = purge_caches(work, connection)
    work.cancelled.wait(work.installation.configured(UpdateSettings).update_settle_seconds)
    return notes


def why_home_page_fails(work: Work, before: Health) -> str | None:
    """All that can be told without SSH. No answer at all may be the same outage, and says nothing."""
    seen = _visit(work, before.pages[HOME])
    is_broken = seen.page and seen.page.status == 500 and HOME not in before.problems
    return _sentences({HOME: seen.problem}) if is_broken and seen.problem else None


def basic_login(work: Work) -> tuple[str, str] | None:
    with work.reading() as ctx:
        return login_of(ctx, work.environment.environment_id)


def _is_worse(problem: str, before: str | None) -> bool:
    """A page that refused us, as XML-RPC always does, had at least loaded WordPress."""
    return before is None or (_SERVER_ERROR in problem and _SERVER_ERROR not in before)


def _why_stopped(was: Running, found: Running | None) -> str | None:
    if found is None:
        return "It is no longer active."
    if found.lacks and not was.lacks:
        return f"It needs {found.lacks}, which the site does not have."
    return "It is loaded, but no longer does anything." if was.hooks >= MANY_HOOKS and not found.hooks else None


def _visit_pages(work: Work, pages: dict[str, str], cookie: str, before: Health | None) -> dict[str, str]:
    problems, texts = {}, _texts(work)
    for name, url in pages.items():
        own_cookie = cookie if name == ADMIN or name.endswith(_SIGNED_IN) else None
        if own_cookie == "" and before:  # WordPress did not load, which is said already.
            continue
        ask = partial(_visit, work, url, own_cookie, with_login=_host_of(url) == _host_of(pages[HOME]))
        seen = ask()
        expected_to_work = name not in before.problems if before else name == HOME
        if seen.problem and expected_to_work:  # One failure may be a blip, and is not enough to blame an update.
            seen = ask()
        if seen.problem:
            problems[name] = seen.problem
        elif name == ADMIN and seen.page and "/wp-admin/" not in urlsplit(seen.page.url).path:
            problems[name] = "It does not let a signed-in administrator in."
        if seen.problem and before:
            continue
        body = seen.page.body if seen.page else b""
        # A fatal error in mid-page comes with status 200 and no message. A minified page may never have had an end.
        if len(body) < MOST_BYTES and b"</html>" not in body.lower():
            problems[f"{name}, at its end"] = "It breaks off before </html>."
        for path, text in texts:
            if name == _name_of(path) and _plain(text) not in _plain(body.decode(errors="replace")):
                problems[f'Text "{text}" on {path}'] = "It is missing."
    return problems


def _plain(text: str) -> str:
    return " ".join(html.unescape(text).replace("\u2019", "'").casefold().split())


def _visit(work: Work, url: str, cookie: str | None = None, *, with_login: bool = True) -> Visit:
    allowed, login = work.installation.settings.allow_private_hosts, basic_login(work) if with_login else None
    return visit(uncached(url), allowed_hosts=allowed, login=login, cookie=cookie)


def _host_of(url: str) -> list[str]:
    return url.split("/")[2:3]


def _texts(work: Work) -> list[tuple[str, str]]:
    with work.reading() as ctx:
        rules = rules_of(ctx, [work.environment])[work.environment.environment_id]
    return [(each.path, each.text) for each in rules.updates_page_texts]


def _name_of(path: str) -> str:
    return HOME if path == "/" else f"Page {path}"


def _pages(work: Work, connection: SiteConnection, loaded: _Loaded, network: Network) -> dict[str, str]:
    told = loaded.home_url if urlsplit(loaded.home_url).hostname else _traces(connection, {}).home_url
    home = (told or work.environment.home_url).rstrip("/")

    def own(url: str, otherwise: str) -> str:
        """The page's login goes along, so no page may lie on another host."""
        return url if _host_of(url) == _host_of(home) else otherwise

    core = own(loaded.core_url, home).rstrip("/")
    pages = {
        HOME: f"{home}/",
        LOGIN: own(loaded.login_url, f"{core}/wp-login.php"),
        ADMIN: f"{core}/wp-admin/index.php",
        "Newest post's page": own(loaded.post_url, ""),
        "Ajax page": f"{core}/wp-admin/admin-ajax.php?action=heartbeat",
        "REST API page": f"{home}/?rest_route=/wp/v2/types",
        "Feed page": f"{home}/?feed=rss2",
        "XML-RPC page": f"{core}/xmlrpc.php",
    }
    with work.reading() as ctx:
        paths = paths_of(ctx, work.environment.environment_id)
        details = ctx.db.get_one(Environment, work.environment.environment_id).details
    pages |= {_name_of(path): home + path for path in (*paths, *(path for path, _ in _texts(work)))}
    # The pages that the sync found are a shop's, and show a visitor little more than a login form.
    found = [path for path in paths if path in (details.get("capture_plugin_pages") or ())]
    pages |= {_name_of(path) + _SIGNED_IN: home + path for path in found}
    for site in network.sites:
        name, admin = _SUBSITE + site.home_url, f"{site.core_url.rstrip('/')}/wp-admin"
        pages[name] = f"{site.home_url.rstrip('/')}/"
        pages[f"Ajax page of {site.home_url}"] = f"{admin}/admin-ajax.php?action=heartbeat"
        pages[f"Admin page of {site.home_url}{_SIGNED_IN}"] = own(f"{admin}/index.php", "")
    return {name: url for name, url in pages.items() if url}


def _traces(connection: SiteConnection, session: dict[str, object]) -> _Traces:
    try:
        return _Traces.model_validate(run_php(connection, REMOTE / "traces.php", session, output_limit=1_000_000))
    except StepFailed as failure:
        reason_of(failure)
    except ValidationError:
        pass
    return _Traces()


def reason_of(failure: StepFailed) -> str:
    """Only a failure of the site itself says anything about it. Any other is raised again."""
    if failure.step not in SITE_STEPS:
        raise failure
    return failure.reason


def _sentences(problems: dict[str, str]) -> str | None:
    """Checks that failed alike share a sentence."""
    names: dict[str, list[str]] = {}
    for name, problem in problems.items():
        names.setdefault(problem.rstrip("."), []).append(name)
    said = [
        f"{first}: {problem}{f' (and {len(others)} more like it)' if others else ''}."
        for problem, (first, *others) in names.items()
    ]
    return " ".join(said) or None
