"""With `VENDOR_SPECS` set, each test that uses a vendor's fake also checks what was sent. This shows that it bites."""

import pytest
import requests

from tests.fakes import specifications
from tests.fakes.dns_vendors import FakeConstellix
from tests.fakes.kinsta import Kinsta
from tests.fakes.mail_vendors import FakeMailgun
from tests.fakes.security_vendors import GoogleWebRisk

pytestmark = pytest.mark.skipif(not specifications.FOLDER, reason="VENDOR_SPECS names no folder of specifications")


@pytest.mark.parametrize(
    ("vendor", "method", "target", "body", "fault"),
    [
        (Kinsta, "POST", "/sites/clone", {"display_name": "Shop"}, "is a required property"),
        (FakeConstellix, "POST", "/domains", {"name": 7}, "is not of type 'string'"),
        (FakeMailgun, "GET", "/v3/shop.test/stats/total?event=failed", None, "deprecated"),
        (lambda: GoogleWebRisk({}), "GET", "/uris:search?uri=a&threatTypes=SPAM", None, "is not one of"),
    ],
)
def test_a_request_that_the_vendor_does_not_describe_fails_its_test(vendor, method, target, body, fault):
    with pytest.raises(AssertionError, match=fault), vendor() as fake:
        requests.request(method, fake.url + target, json=body)
