import socket
import ssl
import subprocess

import pytest

from siteops_core.base import fetching
from siteops_core.base.fetching import FetchFailed, UrlRefused, fetch
from tests.fakes.server import Answer, FakeServer, trickle

ALLOWED = ["shop.test", "cdn.test"]


@pytest.fixture(autouse=True)
def lookups(monkeypatch):
    """Every name leads to this test's own servers."""
    asked = []

    def look_up(host, port, *_, **__):
        asked.append(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", ("127.0.0.1", port))]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return asked


def get(server, host="shop.test", path="/", **options):
    return fetch(server.url.replace("127.0.0.1", host) + path, allowed_hosts=ALLOWED, **options)


def test_the_name_is_looked_up_once_and_the_checked_address_is_used(lookups):
    with FakeServer(Answer(503, b"down", {"X-Cause": "db"})) as site:
        reply = get(site, path="/café?a=b c", method="POST", body=b"{}")
    assert (reply.status, reply.body, reply.headers["x-cause"]) == (503, b"down", "db")
    assert lookups == ["shop.test", "127.0.0.1"]
    (call,) = site.calls
    assert (call.path, call.query, call.body) == ("/caf%C3%A9", {"a": "b c"}, b"{}")
    assert call.headers["Host"] == f"shop.test:{site.port}"


def test_a_private_host_is_refused_at_first_and_after_a_redirect():
    with FakeServer(Answer()) as private:
        with pytest.raises(UrlRefused, match="not a public address"):
            get(private, "intranet.test")
        with FakeServer(Answer(302, headers={"Location": private.url})) as site, pytest.raises(UrlRefused):
            get(site)
    assert private.calls == []


@pytest.mark.parametrize(
    "url", ["ftp://shop.test/", "shop.test", "http://", "http://a:b@shop.test/", "http://shop.test:99999", "http://[x"]
)
def test_only_plain_web_urls_are_fetched(url, lookups):
    with pytest.raises(UrlRefused, match="must start with http"):
        fetch(url, allowed_hosts=ALLOWED)
    assert lookups == []


def test_credentials_stay_with_the_first_host():
    with FakeServer(Answer(200, b"here")) as cdn:
        away = Answer(302, headers={"Location": f"http://cdn.test:{cdn.port}/b"})
        with FakeServer(Answer(301, headers={"Location": "/a"}), away) as site:
            reply = get(site, headers={"Authorization": "Basic abc"})
    assert (reply.url, reply.body) == (f"http://cdn.test:{cdn.port}/b", b"here")
    assert [call.headers["Authorization"] for call in site.calls + cdn.calls] == ["Basic abc", "Basic abc", None]


def test_redirects_end_or_are_handed_back():
    with FakeServer(Answer(302, headers={"Location": "/"})) as site:
        assert get(site, max_redirects=0).status == 302
        with pytest.raises(FetchFailed, match="more than 5 times"):
            get(site)


def test_a_large_body_is_refused_cut_or_streamed():
    pieces = []
    with FakeServer(Answer(200, b"x" * 200_000)) as site:
        with pytest.raises(FetchFailed, match="larger than 199,999 bytes"):
            get(site, max_bytes=199_999)
        assert get(site, max_bytes=5, truncate=True).body == b"xxxxx"
        assert get(site, max_bytes=200_000, write=pieces.append).body == b""
    assert b"".join(pieces) == b"x" * 200_000


def test_a_trickle_meets_the_deadline():
    pieces = []
    with FakeServer(Answer(200, trickle(100))) as site, pytest.raises(FetchFailed, match="timed out"):
        get(site, timeout=0.3, write=pieces.append)
    assert len(b"".join(pieces)) < 100


def test_half_a_download_is_an_error():
    with FakeServer(Answer(200, b"half", {"Content-Length": 8})) as site, pytest.raises(FetchFailed, match="cut short"):
        get(site)


def test_the_certificate_must_match_the_name(tmp_path, monkeypatch):
    pem = tmp_path / "shop.pem"
    command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=shop.test -addext subjectAltName=DNS:shop.test"
    subprocess.run([*command.split(), "-keyout", tmp_path / "key", "-out", pem], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem, tmp_path / "key")
    with FakeServer(Answer(200, b"secure"), tls=tls) as site:
        with pytest.raises(FetchFailed, match="certificate is not valid"):
            get(site)
        monkeypatch.setattr(fetching, "_tls", lambda: ssl.create_default_context(cafile=pem))
        assert get(site).body == b"secure"
        with pytest.raises(FetchFailed, match="certificate is not valid"):
            get(site, "cdn.test")


def test_an_international_name_leads_where_a_browser_would_go(lookups):
    with FakeServer(Answer()) as site:
        fetch(f"http://Straße.test:{site.port}", allowed_hosts=["xn--strae-oqa.test"])
    assert lookups[0] == "xn--strae-oqa.test"
