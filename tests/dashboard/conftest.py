import pytest

from tests.billing.conftest import customer, fake_stripe, invoiced, stripe
from tests.dashboard.browsing import Dashboard, chromium
from tests.domains.conftest import add_domain, mailgun, powerdns, powerdns_server, public_dns
from tests.fleet.conftest import live_site
from tests.updates.conftest import directory

__all__ = [
    "add_domain",
    "customer",
    "directory",
    "fake_stripe",
    "invoiced",
    "live_site",
    "mailgun",
    "powerdns",
    "powerdns_server",
    "public_dns",
    "stripe",
]


@pytest.fixture(scope="module")
def browser(labs):
    """Not for the session: while it lives, Playwright's event loop keeps other tests from running their own."""
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(siteops, browser):
    """Opens a browser, signed in as `user` if one is given. Any error in its console fails the test."""
    opened = []

    def visit(user=None, **options):
        opened.append(dashboard := Dashboard(browser, siteops.serve(), **options))
        if user:
            dashboard.sign_in_as(user)
        return dashboard

    yield visit
    for dashboard in opened:
        dashboard.context.close()
    assert [error for dashboard in opened for error in dashboard.errors] == []
