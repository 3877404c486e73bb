import socket

import pytest

from siteops_core.monitoring.captures.browser import NoBrowser, take_screenshots
from siteops_core.monitoring.captures.images import share_changed
from tests.fakes.pages import Pages
from tests.fakes.server import Answer

pytestmark = pytest.mark.one_database
FORM = '<form style="opacity:0"><input name="email"><input name="address"><input type="password"></form>'


def test_screenshots_show_how_much_of_a_page_changed(siteops, chromium):
    half_red = '<body style="margin:0"><div style="height:400px;background:red"></div>'
    with Pages({"/": "<body></body>", "/half": half_red + FORM}) as web:
        urls = [web.url, web.url, f"{web.url}/half", "ftp://127.0.0.1/"]
        first, again, changed, not_web = take_screenshots(siteops.installation, urls)

    assert share_changed(first.image, again.image) == 0
    assert share_changed(first.image, changed.image) == pytest.approx(0.5, abs=0.01)
    assert "http://" in not_web.failure


def test_every_kind_of_request_obeys_the_address_rule(siteops, chromium):
    siteops.configure(allow_private_hosts=["localhost"])
    with Pages({"/": "secret"}) as private, Pages({}) as web, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        web.pages["/away"] = Answer(302, headers={"Location": private.url})
        web.pages["/"] = f"""
            <img src="{private.url}/image"><iframe src="{private.url}/frame"></iframe><script src="/away"></script>
            <script>
            fetch("{private.url}/fetch"); new WebSocket("ws://127.0.0.1:{private.port}/socket");
            new Worker(URL.createObjectURL(new Blob(['fetch("{private.url}/worker")'])));
            const peer = new RTCPeerConnection({{iceServers: [{{urls: "stun:127.0.0.1:{udp.getsockname()[1]}"}}]}});
            peer.createDataChannel("x"); peer.setLocalDescription();
            </script>"""
        allowed = f"http://localhost:{web.port}"
        page, redirected, direct = take_screenshots(siteops.installation, [allowed, f"{allowed}/away", private.url])

        assert private.calls == []
        with pytest.raises(BlockingIOError):
            udp.recv(100, socket.MSG_DONTWAIT)
    assert page.image
    assert "127.0.0.1 is not a public address" in redirected.failure
    assert "127.0.0.1 is not a public address" in direct.failure


def test_a_page_that_never_stops_computing_is_given_up(siteops, chromium):
    siteops.configure(capture_page_seconds=1)
    with Pages({"/": "<script>while (true);</script>"}) as web:
        [shot] = take_screenshots(siteops.installation, [web.url])

    assert shot.failure == "The page was not ready after 1 seconds."


def test_without_chromium_the_message_says_what_to_install(siteops, tmp_path):
    siteops.configure(chromium_path=str(tmp_path / "missing"))

    with pytest.raises(NoBrowser, match="install the package chromium"):
        take_screenshots(siteops.installation, [])
