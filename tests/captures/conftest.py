import pytest

from siteops_core.captures.browser import why_no_browser
from tests.lab import MissingProgram


@pytest.fixture
def chromium(siteops, lab):
    siteops.configure(allow_private_hosts=["127.0.0.1"])
    if why_no_browser(siteops.installation):
        raise MissingProgram("Chromium", "chromium")
