import json

import pytest

from tests.dashboard.conftest import browser, visit  # noqa: F401
from tests.domains.conftest import add_domain, powerdns, powerdns_server  # noqa: F401
from tests.fakes.server import Answer, FakeServer


class Chat(FakeServer):
    """Takes messages as a Slack incoming webhook does."""

    @property
    def texts(self):
        return [json.loads(call.body)["text"] for call in self.calls]


@pytest.fixture
def chat(siteops):
    siteops.configure(allow_private_hosts=["127.0.0.1"])
    with Chat(Answer(200, b"ok")) as server:
        yield server
