from itertools import count

import pytest

from siteops_core.incidents.channels.announcing import announce_alerts
from siteops_core.incidents.channels.sending import deliver_messages
from siteops_core.sites.models import Environment
from tests.fakes.server import Answer
from tests.harness.clients import eventually


@pytest.fixture
def later(siteops, clock):
    minutes = count(1)

    def let_a_minute_pass():
        siteops.run_recurring("alerts")
        clock(minutes=next(minutes))
        announce_alerts(siteops.installation)
        deliver_messages(siteops.installation)

    return let_a_minute_pass


def cut_off(siteops, site, why="Refused"):
    with siteops.installation.writing() as ctx:
        ctx.db.get_one(Environment, site.environment_id).sync_error = why


def add_channel(client, chat, expect=200, **routing):
    return client.post("/channels", {"name": "Chat", "address": chat.url, "severity": "low", **routing}, expect=expect)


def test_an_alert_is_raised_once_set_aside_and_cleared(siteops, chat, later, caplog):
    site = siteops.add_site("shop")
    add_channel(siteops.admin, chat)
    cut_off(siteops, site, "<!channel> @everyone")
    later()
    [alert] = siteops.admin.get("/alerts")
    path = f"/alerts/{alert['alert_id']}"

    states = [
        siteops.admin.post(f"{path}/acknowledge")["state"],
        siteops.admin.post(f"{path}/snooze", {"hours": 1})["state"],
    ]
    later()
    cut_off(siteops, site, "")
    later()

    assert states == ["acknowledged", "snoozed"]
    assert [text.split("\n")[0] for text in chat.texts] == [
        "Unreachable over SSH: shop.example.test (Production)",
        "Cleared. Unreachable over SSH: shop.example.test (Production)",
    ]
    assert "<!channel>" not in chat.texts[0] and "@everyone" not in chat.texts[0]
    assert (siteops.admin.get("/alerts"), len(siteops.admin.get("/alerts?state=cleared"))) == ([], 1)
    assert chat.url not in siteops.stored_text() + caplog.text


def test_a_channel_gets_only_what_its_owner_sees_and_its_routing_lets_pass(siteops, chat, later):
    gold, plain = siteops.add_site("gold"), siteops.add_site("plain")
    siteops.admin.post(f"/sites/{gold.site_id}", {"details": {"labels": ["Gold"]}})
    customer = siteops.user(account=plain.account_id)
    routes = {"severe": {"severity": "high"}, "kind": {"kinds": ["down"]}, "label": {"labels": ["gold"]}}
    for name, routing in (routes | {"account": {"account_ids": [plain.account_id]}, "all": {}}).items():
        add_channel(siteops.admin, chat, address=f"{chat.url}/{name}", **routing)
    add_channel(customer, chat, address=f"{chat.url}/customer")
    for site in (gold, plain):
        cut_off(siteops, site)

    later()

    told = {call.path: {name for name in ("gold", "plain") if name.encode() in call.body} for call in chat.calls}
    assert told == {"/label": {"gold"}, "/account": {"plain"}, "/all": {"gold", "plain"}, "/customer": {"plain"}}
    assert len(chat.calls) == 4


def test_a_message_waits_for_a_channel_that_is_down(siteops, chat, later):
    add_channel(siteops.admin, chat)
    chat.answers = [Answer(503)]
    cut_off(siteops, siteops.add_site())
    later()
    assert "503" in siteops.admin.get("/channels")[0]["error"]

    chat.answers = [Answer(200)]
    later()
    later()

    assert (len(chat.calls), siteops.admin.get("/channels")[0]["error"]) == (2, "")


def test_apprise_serves_the_operator_and_a_customer_keeps_to_the_address_rule(siteops, chat):
    customer, through_apprise = siteops.user(), f"json://127.0.0.1:{chat.port}/alerts"
    siteops.configure(allow_private_hosts=[])
    siteops.admin.post(f"/channels/{add_channel(siteops.admin, chat, address=through_apprise)['channel_id']}/test")
    assert b"A test from SiteOps" in chat.calls.pop().body

    for address in (through_apprise, "slack://T1/B2/C3?template=/etc/hostname", "nonsense"):
        assert add_channel(customer, chat, address=address, expect=400)["message"].startswith("address")
    add_channel(customer, chat, address="tgram://123456789:abcdefg_hijklmnop/12345")
    refusal = customer.post(f"/channels/{add_channel(customer, chat)['channel_id']}/test", expect=502)
    assert "not a public address" in refusal["message"] and chat.calls == []


def test_new_production_is_monitored_and_changed_core_files_are_no_ok(siteops):
    site = siteops.add_site(staging={})
    siteops.sync(site, details={"core_checksum_details": {"status": "fail", "modified": ["wp-login.php"]}})
    siteops.run_recurring("alerts")

    [alert] = siteops.admin.get("/attention")["concerns"]
    assert [siteops.environment(site, each)["monitor_enabled"] for each in (0, 1)] == [1, 0]
    assert (alert["kind"], alert["evidence"]) == ("core_files", ["wp-login.php"])
    assert siteops.user(account=site.account_id).get("/alerts")[0]["evidence"] == []


def test_a_site_that_the_monitor_may_not_ask_is_no_ok(siteops, chat):
    siteops.configure(allow_private_hosts=[], uptime_interval_seconds=1)
    siteops.sync(siteops.add_site(), home_url=chat.url)
    siteops.run_recurring("enrol-uptime-monitors")
    siteops.start_worker()

    eventually(lambda: siteops.admin.get("/uptime")[0]["problem"], 60)
    siteops.run_recurring("alerts")

    assert [each["detail"] for each in siteops.admin.get("/alerts")] == ["No answer from: uptime monitor"]


@pytest.mark.one_database
def test_the_command_lists_them(siteops):
    cut_off(siteops, siteops.add_site("shop"))
    siteops.run_recurring("alerts")

    assert "shop.example.test" in siteops.cli("alerts").stdout
