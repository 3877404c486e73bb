import pytest

from tests.backups.quicksaves.sites import slim
from tests.harness.names import only_loopback_resolves  # noqa: F401


@pytest.fixture(autouse=True)
def _lab_is_allowed(request):
    if "siteops" in request.fixturenames:
        request.getfixturevalue("siteops").configure(allow_private_hosts="127.0.0.1")


@pytest.fixture
def new_wordpress(new_wordpress):
    return lambda **options: slim(new_wordpress(**options))
