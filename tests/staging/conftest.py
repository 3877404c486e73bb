import pytest


@pytest.fixture(autouse=True)
def _lab_is_allowed(request):
    if "siteops" in request.fixturenames:
        request.getfixturevalue("siteops").configure(allow_private_hosts="127.0.0.1")
