import pytest

from siteops_core.sdk.testing.forwarding import ForwardingContract
from siteops_core.sdk.testing.sending import SendingContract
from siteops_providers.forwarder import Forwarder
from siteops_providers.mail_a import MailA
from tests.fakes.mail_vendors import FakeForwardEmail, FakeMailgun
from tests.fakes.server import Answer, FakeServer


class TestMailA(ForwardingContract, SendingContract):
    @pytest.fixture
    def driver(self):
        with FakeMailgun() as vendor:
            yield MailA(vendor.credentials, base_url=vendor.url)


def test_mailgun_s_usage_may_come_without_paging():
    period = {"dimensions": [{"value": "Wed, 01 Nov 2023 00:00:00 +0000"}], "metrics": {"delivered_count": 6}}
    with FakeServer(Answer(body={"items": [period]})) as vendor:
        [counts] = MailA({"api_key": "key"}, base_url=vendor.url).usage("example.com", "month", 12)
    assert counts.delivered == 6


class TestForwarder(ForwardingContract):
    @pytest.fixture
    def driver(self):
        with FakeForwardEmail() as vendor:
            yield Forwarder(vendor.credentials, base_url=vendor.url)
