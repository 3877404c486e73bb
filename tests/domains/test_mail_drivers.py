import pytest

from siteops_core.sdk.testing.forwarding import ForwardingContract
from siteops_core.sdk.testing.sending import SendingContract
from siteops_providers.forwarder import Forwarder
from siteops_providers.mail_a import MailA
from tests.fakes.mail_vendors import FakeForwardEmail, FakeMailgun


class TestMailA(ForwardingContract, SendingContract):
    @pytest.fixture
    def driver(self):
        with FakeMailgun() as vendor:
            yield MailA(vendor.credentials, base_url=vendor.url)


class TestForwarder(ForwardingContract):
    @pytest.fixture
    def driver(self):
        with FakeForwardEmail() as vendor:
            yield Forwarder(vendor.credentials, base_url=vendor.url)
