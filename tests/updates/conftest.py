import pytest

from tests.updates.update_server import UpdateServer


@pytest.fixture
def directory(siteops):
    """Ask for it before `site`, since it changes settings."""
    with UpdateServer() as server:
        siteops.configure(**server.settings)
        yield server
