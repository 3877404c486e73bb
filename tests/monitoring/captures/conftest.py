import pytest

from siteops_core.monitoring.captures import proxy
from siteops_core.monitoring.captures.browser import why_no_browser
from siteops_core.sdk.addresses import AddressRefused, resolve_public
from tests.lab import MissingProgram


@pytest.fixture
def chromium(siteops, lab, monkeypatch):
    """Also fails the test if the browser asks for any host beyond loopback, which is not looked up."""

    def resolve_loopback(host, port, allowed):
        if host not in ("127.0.0.1", "localhost"):
            foreign.append(host)
            raise AddressRefused(host)
        return resolve_public(host, port, allowed)

    siteops.configure(allow_private_hosts=["127.0.0.1"])
    if why_no_browser(siteops.installation):
        raise MissingProgram("Chromium", "chromium")
    foreign = []
    monkeypatch.setattr(proxy, "resolve_public", resolve_loopback)
    yield
    assert foreign == []
