"""A site's front page before and after a change, asked for as a visitor would, through every cache."""

import secrets
from functools import partial

from siteops_core.jobs.work import Failed, Work
from siteops_core.sites.pages import login_of
from siteops_core.wordpress.pages import Visit, uncached, visit, with_and_without_caches

STALE = "A cache that SiteOps cannot empty, perhaps the host's or a CDN's, serves them. Empty it there."


def visit_site(work: Work, url: str, *, timeout: float = 30, cached: bool = True) -> Visit:
    with work.reading() as ctx:
        login = login_of(ctx, work.environment.environment_id)
    allowed = work.installation.settings.allow_private_hosts
    return visit(url, allowed_hosts=allowed, login=login, timeout=timeout, cached=cached)


def look_at_page(work: Work) -> Visit:
    """As the uptime monitor does."""
    return with_and_without_caches(partial(visit_site, work, timeout=15, cached=False), work.environment.home_url)


def look_past_caches(work: Work) -> Visit:
    home = work.environment.home_url.rstrip("/")
    return visit_site(work, home and uncached(f"{home}/"), timeout=15, cached=False)


class FrontPage:
    """Make it before the change."""

    def __init__(self, work: Work, home: str) -> None:
        self._work, self._url = work, f"{home.rstrip('/')}/"
        self.before = visit_site(work, self._url) if home else Visit("The site has no address.", 0)
        self.works = not self.before.problem
        self._fresh = self._past_caches() if self.works else None

    def look_again(self) -> str | None:
        """What is wrong with it now. It fails if the page has changed, and visitors still get the old one.

        A page that did not work before, perhaps for a password or a firewall, says nothing about the change.
        """
        if not self.works:
            self._work.say("The front page was not checked, because it did not answer properly before either.")
            return None
        after = visit_site(self._work, self._url)
        after = visit_site(self._work, self._url) if after.problem else after
        if after.page and self.before.page and after.page.body == self.before.page.body:
            fresh = self._past_caches()
            # A page that differs on each request, as by a counter, proves nothing.
            if fresh and self._fresh and fresh != self._fresh and fresh == self._past_caches():
                raise Failed(f"The change was made, but visitors still get the old pages. {STALE}", code="stale_cache")
        return after.problem

    def _past_caches(self) -> bytes | None:
        token = secrets.token_hex(8)
        page = visit_site(self._work, f"{self._url}?siteops={token}").page
        return page.body.replace(token.encode(), b"") if page else None
