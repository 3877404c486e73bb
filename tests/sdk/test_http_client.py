import socket
import time
import traceback

import pytest

from siteops_core import sdk
from tests.fakes.server import Answer, FakeServer, trickle

TOKEN = "s3cret-token-value"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(time, "sleep", waited.append)
    return waited


def client(url, **options):
    return sdk.HttpClient("acme", f"{url}/v2", headers={"Authorization": f"Bearer {TOKEN}"}, **options)


def test_a_call_carries_credentials_query_and_json():
    with FakeServer(Answer(201, {"id": 7})) as vendor:
        assert client(vendor.url).post("/zones", params={"q": "a b"}, json={"name": "x"}).json() == {"id": 7}
    (call,) = vendor.calls
    assert (call.path, call.query, call.body) == ("/v2/zones", {"q": "a b"}, b'{"name": "x"}')
    assert call.headers["Authorization"] == f"Bearer {TOKEN}"


def test_a_read_is_repeated_after_the_wait_the_vendor_asks_for(waits):
    calls_before = []
    with FakeServer(Answer(429, headers={"Retry-After": "3"}), Answer(503), Answer(200, [1])) as vendor:
        acme = client(vendor.url, before_call=lambda: calls_before.append(len(vendor.calls)))
        assert acme.get("zones").json() == [1]
    assert waits == [3.0, 1.0]
    assert calls_before == [0, 1, 2]


@pytest.mark.parametrize("header", ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_long_wait_is_left_to_the_caller(header):
    with FakeServer(Answer(429, headers={"Retry-After": header})) as vendor, pytest.raises(sdk.RateLimited) as caught:
        client(vendor.url).get("zones")
    assert caught.value.retry_after >= 3600
    assert len(vendor.calls) == 1


@pytest.mark.parametrize(
    ("status", "error"),
    [
        (401, sdk.CredentialsRefused),
        (422, sdk.VendorRefused),
        (429, sdk.RateLimited),
        (500, sdk.VendorUnavailable),
        (504, sdk.OutcomeUnknown),
    ],
)
def test_a_failed_change_is_sent_once_and_names_the_provider_but_no_secret(status, error):
    with FakeServer(Answer(status, {"message": f"bad {TOKEN}"})) as vendor, pytest.raises(error) as caught:
        client(vendor.url).post("zones")
    assert str(caught.value).startswith("acme: ")
    assert TOKEN not in str(caught.value)
    assert len(vendor.calls) == 1


def test_a_refusal_keeps_the_vendors_words_unless_the_status_is_expected():
    with FakeServer(Answer(404, {"errors": [{"code": 1, "message": "No such zone"}]})) as vendor:
        assert client(vendor.url).get("zones/1", accept=[404]).status == 404
        with pytest.raises(sdk.VendorRefused) as caught:
            client(vendor.url).get("zones/1")
    assert (caught.value.status, caught.value.words) == (404, "No such zone")


def test_a_change_that_times_out_has_an_unknown_outcome():
    with FakeServer(Answer(200, trickle(1, 1))) as vendor, pytest.raises(sdk.OutcomeUnknown, match="timed out"):
        client(vendor.url, timeout=0.1).delete("zones/1")


def test_a_change_that_was_never_sent_is_an_outage_and_hides_the_query():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(sdk.VendorUnavailable, match="Could not connect") as caught:
            client(f"http://127.0.0.1:{closed.getsockname()[1]}").post("zones", params={"key": TOKEN})
    assert TOKEN not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("body", "words"), [(b"<html>", "an HTML page"), (b'{"a":', "broken JSON"), (b"", "empty"), (b"1" * 99, "larger")]
)
def test_an_unreadable_reply_says_what_came(body, words):
    with FakeServer(Answer(200, body)) as vendor, pytest.raises(sdk.VendorUnavailable, match=words):
        client(vendor.url, max_bytes=50).get("zones").json()


@pytest.mark.parametrize("path", ["a?b", "a#b", "a\\b", "a b", "a\n", "../a", "a/%2e%2E/b", "http://127.0.0.1/a"])
def test_an_endpoint_cannot_leave_its_path(path):
    with FakeServer(Answer()) as vendor, pytest.raises(sdk.ProviderError, match="endpoint must be a path"):
        client(vendor.url).get(path)
    assert vendor.calls == []


def test_a_redirect_is_followed_on_the_same_host_only():
    with FakeServer(Answer()) as other:
        moves = Answer(302, headers={"Location": "/v3/zones"}), Answer(302, headers={"Location": other.url})
        with FakeServer(*moves) as vendor, pytest.raises(sdk.VendorUnavailable, match="another host"):
            client(vendor.url).get("zones")
    assert [call.path for call in vendor.calls] == ["/v2/zones", "/v3/zones"]
    assert other.calls == []
