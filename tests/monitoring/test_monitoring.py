import ssl
import subprocess
import threading
from contextlib import ExitStack
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from siteops_core.base import fetching
from siteops_core.base.clock import now
from siteops_core.monitoring.uptime.checking import check_uptime
from siteops_core.monitoring.uptime.history import uptime_between
from siteops_core.monitoring.uptime.models import Monitor, UptimeDay
from tests.fakes.pages import Pages
from tests.fakes.server import Answer, FakeServer
from tests.harness.clients import eventually
from tests.hosting.staging.sites import PAGE_CACHE, configure, page

FINE, BROKEN = Answer(200, b"<html>Welcome</html>"), Answer(502, b"Bad gateway")


@pytest.fixture(autouse=True)
def quick_checks(siteops):
    siteops.configure(allow_private_hosts=["127.0.0.1"], uptime_interval_seconds=0.01, uptime_retry_seconds=0.01)


def monitored(siteops, url, **fields):
    site = siteops.add_site(**fields | {"production": {"monitor_enabled": False, **fields.get("production", {})}})
    siteops.ingest("update-environment", site.site_id, {"environment_id": site.environment_id, "home_url": url})
    siteops.admin.post(f"/sites/{site.site_id}/production/monitor", {"monitor": 1})
    return site


def uptime(siteops, site):
    return siteops.admin.get(f"/sites/{site.site_id}/production/uptime")


def check_until(siteops, condition):
    return eventually(lambda: check_uptime(siteops.installation) or condition())


def check_again(siteops, site, times):
    wanted = uptime(siteops, site)["checks"] + times
    check_until(siteops, lambda: uptime(siteops, site)["checks"] >= wanted)


def states(siteops):
    return [each["state"] for each in siteops.admin.get("/uptime")]


def subjects(siteops):
    siteops.run_recurring("mail-outages")
    siteops.run_recurring("mail-expiring-certificates")
    return [mail["Subject"] for mail in siteops.mail()]


@pytest.mark.one_database
def test_stopping_the_web_server_sends_one_mail_and_starting_it_one_more(siteops, wordpress):
    wordpress.serve()
    site = monitored(siteops, wordpress.url, slug="shop")
    check_until(siteops, lambda: states(siteops) == ["up"])
    assert subjects(siteops) == []

    wordpress.stop()
    check_until(siteops, lambda: states(siteops) == ["down"])
    assert subjects(siteops) == ["Down: shop.example.test (Production)"]
    check_again(siteops, site, 4)
    assert len(subjects(siteops)) == 1
    assert "Connection refused" in siteops.mail()[0].get_body("plain").get_content()

    wordpress.serve()
    check_until(siteops, lambda: states(siteops) == ["up"])
    check_again(siteops, site, 2)
    assert subjects(siteops)[1:] == ["Up again: shop.example.test (Production)"]
    history = uptime(siteops, site)
    assert [bool(outage["ended_at"]) for outage in history["outages"]] == [True]
    assert 0 < history["uptime_percent"] < 100


@pytest.mark.one_database
def test_a_page_cache_hides_no_dead_wordpress_and_a_firewall_makes_no_outage(siteops, wordpress):
    configure(wordpress, "<?php", "<?php define('WP_CACHE', true);")
    (wordpress.path / "wp-content/advanced-cache.php").write_text(PAGE_CACHE % "cache")
    wordpress.serve()
    site = monitored(siteops, wordpress.url)
    check_until(siteops, lambda: states(siteops) == ["up"])

    wordpress.add_plugin("forms", code="forms_missing();")
    check_until(siteops, lambda: states(siteops) == ["down"])
    assert page(wordpress).ok
    assert "A cache still serves" in uptime(siteops, site)["problem"]

    wordpress.add_plugin("forms", code="http_response_code(403); exit;")
    check_until(siteops, lambda: states(siteops) == ["up"])


@pytest.mark.one_database
def test_a_rate_limit_that_refuses_the_second_request_makes_no_outage(siteops, monkeypatch):
    monkeypatch.setattr("siteops_core.wordpress.pages.RATE_LIMIT_SECONDS", 0)
    siteops.configure(uptime_confirmations=1, uptime_interval_seconds=300)
    with FakeServer(FINE, Answer(503), FINE) as limited, FakeServer(FINE, Answer(503)) as dead:
        monitored(siteops, limited.url), monitored(siteops, dead.url)
        check_until(siteops, lambda: "unknown" not in states(siteops))

        assert states(siteops) == ["up", "down"]


@pytest.mark.one_database
def test_a_site_that_was_deactivated_is_no_outage(siteops, worker, sshd, wordpress):
    siteops.configure(uptime_confirmations=1)
    wordpress.serve()
    site = siteops.enrol(sshd, wordpress.path)
    siteops.admin.command("deactivate", site.site_id)
    siteops.ingest(
        "update-environment", site.site_id, {"environment_id": site.environment_id, "home_url": wordpress.url}
    )
    siteops.admin.post(f"/sites/{site.site_id}/production/monitor", {"monitor": 1})

    assert eventually(lambda: uptime(siteops, site)["problem"]) == "The site is deactivated."
    assert (states(siteops), subjects(siteops)) == (["unknown"], [])

    siteops.admin.command("activate", site.site_id)
    eventually(lambda: states(siteops) == ["up"])


def test_a_worker_checks_by_itself_with_the_login_of_the_captures(siteops, worker):
    with Pages({"/": "Welcome"}, authorization="Basic Z3Vlc3Q6c2VjcmV0") as web:
        site = siteops.add_site()
        login = {"username": "guest", "password": "secret"}
        siteops.admin.post(f"/sites/{site.site_id}/production/captures", {"pages": [], "auth": login})
        siteops.sync(site, home_url=web.url, monitor_enabled="1")
        siteops.run_recurring("enrol-uptime-monitors")

        eventually(lambda: states(siteops) == ["up"])

        siteops.admin.delete(f"/sites/{site.site_id}")
        siteops.run_recurring("enrol-uptime-monitors")
    with siteops.installation.reading() as ctx:
        assert ctx.db.scalars(select(Monitor)).all() == []


def test_blips_are_no_outage(siteops):
    passing = FINE, FINE  # A page that works is asked for again, past the caches.
    with FakeServer(*passing, BROKEN, BROKEN, *passing, BROKEN, BROKEN, FINE) as web:
        site = monitored(siteops, web.url)
        check_again(siteops, site, 8)

    assert subjects(siteops) == []
    assert (uptime(siteops, site)["outages"], uptime(siteops, site)["uptime_percent"]) == ([], 100)


def test_sites_that_fail_together_share_a_mail_and_each_caller_sees_only_their_own(siteops):
    with FakeServer(BROKEN) as server, FakeServer(FINE) as other:
        sites = [monitored(siteops, f"{server.url}/{number}") for number in range(6)]
        monitored(siteops, other.url)
        check_until(siteops, lambda: sorted(states(siteops)) == ["down"] * 6 + ["up"])

    assert subjects(siteops) == ["Down: 6 environments"]
    assert len(siteops.admin.get("/uptime?only=down")) == 6
    member = siteops.user(account=sites[0].account_id)
    [own] = member.get("/uptime?only=attention")
    assert (own["site_id"], own["problem"]) == (sites[0].site_id, "The page answers with status 502.")

    member.post(f"/sites/{sites[0].site_id}/production/monitor", {"monitor": "0"})
    assert member.get("/uptime") == []
    assert uptime(siteops, sites[0])["outages"][0]["ended_at"]
    assert [each["action"] for each in member.get("/activity-logs")["items"]][:2] == ["monitor_off", "monitor_on"]


def test_a_monitor_that_is_cut_off_blames_no_site(siteops, monkeypatch):
    def no_network(*_):
        raise OSError(101, "Network is unreachable")

    with FakeServer(FINE) as web, ExitStack() as last:
        for number in range(3):
            monitored(siteops, f"{web.url}/{number}")
        mortal = monitored(siteops, last.enter_context(FakeServer(FINE)).url, slug="mortal")
        check_until(siteops, lambda: states(siteops) == ["up"] * 4)

        with monkeypatch.context() as patch:
            patch.setattr(fetching, "_connect", no_network)
            rounds = iter(range(15, -1, -1))
            check_until(siteops, lambda: states(siteops) == ["unknown"] * 4 and not next(rounds))
            assert subjects(siteops) == subjects(siteops) == ["The uptime monitor reaches no site"]
        check_until(siteops, lambda: states(siteops) == ["up"] * 4)
        assert subjects(siteops)[1:] == ["The uptime monitor reaches sites again"]

        last.close()
        check_until(siteops, lambda: uptime(siteops, mortal)["state"] == "down")
    assert subjects(siteops)[2:] == ["Down: mortal.example.test (Production)"]


def test_a_server_that_hangs_delays_no_other(siteops):
    class Hanging(FakeServer):
        def answer(self, call):
            released.wait(60)
            return FINE

    released = threading.Event()
    siteops.configure(uptime_threads=4, uptime_checks_per_server=2, uptime_timeout_seconds=120)
    with Hanging() as stuck, FakeServer(FINE) as web, ExitStack() as cleanup:
        cleanup.callback(released.set)
        for number in range(5):
            monitored(siteops, f"{stuck.url}/{number}", production={"address": "stuck.example.test"})

        check_again(siteops, monitored(siteops, web.url), 3)

        assert eventually(lambda: len(stuck.calls) == 2)


def test_what_cannot_be_checked_is_unknown_and_never_up(siteops):
    siteops.configure(allow_private_hosts=[])
    with FakeServer(FINE) as web:
        private, blank = monitored(siteops, web.url), monitored(siteops, "")
        check_until(siteops, lambda: all(each["problem"] for each in siteops.admin.get("/uptime")))

    assert (web.calls, states(siteops), subjects(siteops)) == ([], ["unknown"] * 2, [])
    assert "not a public address" in uptime(siteops, private)["problem"]
    assert "no home URL" in uptime(siteops, blank)["problem"]


def test_a_verdict_that_no_worker_renews_becomes_unknown(siteops):
    monitored(siteops, "")
    with siteops.installation.writing() as ctx:
        ctx.db.execute(update(Monitor).values(state="up", due_at=now() - timedelta(hours=1)))

    assert states(siteops) == ["unknown"]


def test_an_expiring_certificate_is_announced_once_at_each_stage(siteops, tmp_path, monkeypatch, clock):
    def after(days):
        clock(days=days)
        for _ in range(2):
            check_again_at_once()
        return subjects(siteops)

    def check_again_at_once():
        with siteops.installation.writing() as ctx:
            ctx.db.execute(update(Monitor).values(due_at=now()))
        check_again(siteops, site, 1)

    pem, key = tmp_path / "pem", tmp_path / "key"
    command = "openssl req -x509 -days 40 -newkey ed25519 -nodes -subj /CN=lab -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-keyout", key, "-out", pem], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem, key)
    monkeypatch.setattr(fetching, "_tls", lambda: ssl.create_default_context(cafile=pem))
    with FakeServer(FINE, tls=tls) as web:
        site = monitored(siteops, web.url, slug="shop")

        assert after(27) == [], "with a third of its life left, it is not yet due for renewal"
        assert after(31) == after(32) == ["Certificate expiring: shop.example.test (Production)"]
        assert [len(after(days)) for days in (34, 35, 39.5)] == [2, 2, 3]
    clock()
    assert siteops.admin.get("/uptime?only=expiring") == []
    assert len(siteops.admin.get("/uptime?only=expiring&expiring_days=41")) == 1


def test_a_period_adds_up_its_own_days_of_its_own_environment(siteops):
    site, other, today = siteops.add_site(), siteops.add_site(), now().date()
    day = {"checks": 10, "good_checks": 5, "response_ms": 1000, "watched_ms": 1_000_000}
    with siteops.installation.writing() as ctx:
        for owner, age, down in ((site, 0, 1000), (site, 1, 0), (site, 2, 500_000), (other, 0, 900_000)):
            ctx.db.add(UptimeDay(environment_id=owner.environment_id, day=today - timedelta(age), down_ms=down, **day))

        history = uptime_between(ctx, site.environment_id, today - timedelta(1), today)

    assert (history.uptime_percent, history.down_seconds, history.average_response_ms) == (99.95, 1, 200)
    assert [each.uptime_percent for each in history.days] == [100, 99.9]
