from contextlib import closing
from datetime import UTC, datetime
from email.utils import format_datetime
from urllib.parse import quote

import pytest
from sqlalchemy import update

from siteops_core.base.clock import now
from siteops_core.domains.mail.follow_ups import follow_up_on_mail_names
from siteops_core.domains.mail.models import MailName
from tests.fakes.mail_vendors import DKIM
from tests.fakes.routed import failing
from tests.fakes.server import Answer
from tests.harness.clients import eventually
from tests.lab.smtp import SmtpSink


def set_up(domain, name="mg.example.com", expect=200):
    return domain.client.post(f"{domain.path}/mailgun/setup", {"domain": name}, expect=expect)


@pytest.fixture
def sending(mailgun, add_domain):
    set_up(domain := add_domain(create_dns_zone=False))
    return domain


def test_setup_writes_records_that_the_vendor_then_finds(siteops, powerdns, mailgun, add_domain):
    domain, admin, mailgun.dig = add_domain(), siteops.admin, powerdns.dig
    assert admin.get(f"{domain.path}/mailgun", expect=404)["code"] == "mailgun_not_configured"
    assert set_up(domain, "", expect=400)["code"] == "mailgun_zone_missing"
    assert set_up(domain, "mg.notexample.com", expect=400)["code"] == "mailgun_setup_failed"

    done = set_up(domain, "MG.Example.com.")
    zone = domain.export()

    assert (done["domain"]["details"]["mailgun_zone"], done["warnings"]) == ("mg.example.com", [])
    assert powerdns.dig("s1._domainkey.mg.example.com", "TXT") == [DKIM]
    shown = admin.get(f"{domain.path}/mailgun")
    records = shown["sending_dns_records"] + shown["receiving_dns_records"]
    assert (shown["domain"]["state"], {each["valid"] for each in records}) == ("active", {"valid"})
    assert (records[1]["name"], records[1]["original_name"]) == ("s1._domainkey.mg", "s1._domainkey.mg.example.com")
    assert (set_up(domain)["warnings"], domain.export()) == ([], zone)
    assert "Remove that first" in set_up(domain, "mail.example.com", expect=400)["message"]
    assert admin.post(f"{domain.path}/mailgun/verify")["domain"]["state"] == "active"
    assert admin.delete(f"/domains/{domain.domain_id}")["removed"] == ["mailgun", "dns_zone"]
    assert mailgun.domains == {}


@pytest.mark.one_database
def test_sending_from_the_apex_keeps_its_mail_its_texts_and_one_spf_policy(siteops, powerdns, mailgun, add_domain):
    domain = add_domain()
    domain.load('@ MX 1 mail.example.net.\n@ TXT "v=spf1 mx -all"\n@ TXT "proof=1"\nemail A 192.0.2.1')
    mailgun.faults["PUT /v4/domains/example.com/verify"] = failing(429)

    clash, unverified = set_up(domain, "example.com")["warnings"]

    assert "CNAME email.example.com" in clash and "not verified yet" in unverified
    assert powerdns.dig("example.com", "MX") == ["1 mail.example.net."]
    assert sorted(powerdns.dig("example.com", "TXT")) == ["proof=1", "v=spf1 mx include:mailgun.org -all"]

    siteops.admin.post(f"{domain.path}/activate-forward-email", {"overwrite_mx": True})
    siteops.admin.delete(f"{domain.path}/mailgun")
    assert siteops.admin.get(f"{domain.path}/email-forwarding/status")["forwarding_active"]
    assert siteops.admin.delete(f"{domain.path}/mailgun").keys() == {"message"}


def test_a_setup_goes_on_after_a_rate_limit_and_is_checked_again_later(siteops, constellix, mailgun, add_domain):
    domain, verify = add_domain(), ("PUT", "/v4/domains/mg.example.com/verify")
    limited = Answer(429, {"message": "Too many requests"}, {"X-RateLimit-Reset": "90"})
    constellix.fault = lambda call: b"_domainkey" in call.body and limited

    def later():
        with siteops.installation.writing() as ctx:
            ctx.db.execute(update(MailName).where(MailName.follow_up_at.is_not(None)).values(follow_up_at=now()))
        follow_up_on_mail_names(siteops.installation)
        return mailgun.count(*verify)

    assert "of its records" in set_up(domain, expect=400)["message"]
    constellix.fault = lambda call: None
    follow_up_on_mail_names(siteops.installation)
    assert mailgun.count(*verify) == 0

    assert [later() for _ in range(3)] == [1, 2, 2]
    assert "s1._domainkey.mg" in [each["name"] for each in domain.records()]
    assert siteops.admin.get(domain.path)["details"]["mailgun_zone"] == "mg.example.com"


@pytest.mark.filterwarnings("ignore:Requiring AUTH")
def test_a_site_sends_through_the_vendor_until_sending_is_removed(siteops, site, wordpress, mailgun, sending):
    deploy, plugin = f"{sending.path}/mailgun/deploy", wordpress.path / "wp-content/mu-plugins/siteops-smtp.php"
    wanted = {"site_id": site.site_id, "from_name": 'Zoë\'s "Shop" $x ?>'}
    assert siteops.admin.post(deploy, {"site_id": site.site_id}, expect=400)["code"] == "from_name_required"
    assert siteops.admin.post(deploy, wanted | {"site_id": 999}, expect=404)["code"] == "site_not_found"
    with closing(SmtpSink(logins=mailgun.logins)) as smtp:
        server = {"host": smtp.host, "port": smtp.port, "security": "none"}
        siteops.configure(**{f"provider_mail_a_smtp_{name}": value for name, value in server.items()})

        assert siteops.admin.get(f"{sending.path}/mailgun")["sites"] == []
        siteops.admin.post(deploy, wanted)
        assert [each["id"] for each in siteops.admin.get(f"{sending.path}/mailgun")["sites"]] == [site.site_id]
        [password] = mailgun.logins.values()
        assert "mg.example.com" in siteops.admin.post(deploy, wanted)["output"]
        wordpress.php(
            "wp_mail('a@example.net', 'Order', 'Thanks');"
            "wp_mail('a@example.net', 'Form', 'Hello', 'From: Visitor <visitor@example.org>');"
            "wp_mail('a@example.net', 'News', 'Hello', 'From: News <news@example.com>');"
        )
        order, form, news = smtp.wait_for(3)

    [sender] = order["From"].addresses
    assert (sender.display_name, sender.addr_spec) == (wanted["from_name"], "noreply@mg.example.com")
    assert (form["From"], form["Reply-To"]) == ("Visitor <noreply@mg.example.com>", "visitor@example.org")
    assert (news["From"], news["Reply-To"]) == ("News <news@example.com>", None)
    assert (len(password), list(mailgun.logins.values())) == (32, [password])
    assert password not in siteops.stored_text() + str(siteops.admin.get(sending.path))
    assert siteops.admin.get(f"/sites/{site.site_id}/mailgun-events")["items"] == []

    assert plugin.exists()
    siteops.admin.delete(f"{sending.path}/mailgun")
    eventually(lambda: not plugin.exists())
    assert mailgun.logins == {}
    siteops.admin.get(f"/sites/{site.site_id}/mailgun-events", expect=404)


@pytest.mark.one_database
def test_a_deploy_that_cannot_reach_the_site_says_so(siteops, worker, sshd, tmp_path, sending):
    wanted = {"site_id": siteops.enrol(sshd, tmp_path).site_id, "from_name": "Shop"}
    failed = siteops.admin.post(f"{sending.path}/mailgun/deploy", wanted, expect=400)
    assert (failed["code"], "as before" in failed["message"]) == ("mailgun_deploy_failed", True)


@pytest.mark.one_database
def test_events_are_filtered_and_shown_on_the_site(siteops, mailgun, sending):
    site, message = siteops.add_site(), {"headers": {"from": "shop@example.com"}}
    mailgun.events["mg.example.com"] = [
        {"event": kind, "recipient": "a@example.net", "message": message} for kind in ("failed", "opened")
    ]
    siteops.admin.put(f"/sites/{site.site_id}/mailgun", {"value": "mg.example.com"})
    member, events = siteops.user(account=site.account_id), f"/sites/{site.site_id}/mailgun-events"

    page = member.get(events)

    assert [each["description"] for each in page["items"]] == ["shop@example.com -> a@example.net"]
    link = page["pagination"]["next"]
    assert member.get(f"{events}?page={quote(link)}") == {"items": [], "pagination": {"next": ""}}
    member.get(f"{events}?page={quote(link.replace('mg.', 'other.'))}", expect=400)
    assert len(siteops.admin.get(f"{sending.path}/mailgun/events")["items"]) == 2
    assert len(siteops.admin.get(f"{sending.path}/mailgun/events?event=opened")["items"]) == 1


@pytest.mark.one_database
def test_long_logs_and_lists_are_read_whole_and_searched(siteops, mailgun, sending):
    now, path = int(datetime.now(UTC).timestamp()), f"{sending.path}/mailgun"
    mailgun.events["other.example"] = [{"event": "failed", "recipient": "0@example.net"}]
    mailgun.events["mg.example.com"] = [
        {"event": "failed", "timestamp": now - 3600 * hours, "recipient": f"{hours}@example.net"}
        | {"message": {"headers": {"subject": f"Order {hours}"}}}
        for hours in range(250)
    ]
    mailgun.suppressed["mg.example.com", "bounces"] = {(a := f"{n}+a@x.example"): {"address": a} for n in range(2001)}

    def hours(query):
        return [(now - each["timestamp"]) / 3600 for each in siteops.admin.get(f"{path}/events?{query}")["items"]]

    assert hours("limit=300") == list(range(250))
    assert hours("subject=order+249") == [249]
    assert hours("recipient=0@example.net") == [0]
    assert hours(f"begin={now - 7200}&end={now - 3600}") == [2, 1]
    assert hours(f"begin={now - 3600}&ascending=no&limit=2") == [1, 2]
    assert "the-operator" not in str(siteops.admin.get(f"{path}/events"))
    siteops.admin.get(f"{path}/events?begin=yesterday", expect=400)
    assert len(siteops.admin.get(f"{path}/suppressions/bounces")["items"]) == 2001

    mailgun.days_kept = 5
    assert hours("limit=300") == hours(f"limit=300&begin={now}&end={now - 40 * 86400}") == list(range(120))
    calls = len(mailgun.calls)
    assert (hours("limit=1"), hours(f"begin={now - 9 * 86400}&end={now - 8 * 86400}")) == ([0], [])
    assert len(mailgun.calls) == calls + 1
    mailgun.faults["POST /v1/analytics/logs"] = failing(400)
    siteops.admin.get(f"{path}/events", expect=400)


def test_usage_has_no_gaps_and_is_remembered(siteops, mailgun, sending):
    today, usage = datetime.now(UTC), f"{sending.path}/mailgun/usage"
    counts = {"accepted_outgoing_count": 3, "accepted_incoming_count": 5, "delivered_count": 2}
    failed = {"permanent_failed_count": 1, "failed_count": 10}
    mailgun.stats["mg.example.com"] = [{"time": format_datetime(today), **counts, **failed}]

    days, years = siteops.admin.get(f"{usage}?period=week"), siteops.admin.get(f"{usage}?period=year")

    assert (days["period"], [each["sent"] for each in days["series"]]) == ("day", [0] * 29 + [3])
    assert days["totals"] == {"sent": 3, "received": 5, "delivered": 2, "failed": 1, "delivery_rate": 66.7}
    assert (years["resolution"], years["series"][-1]["label"]) == ("month", str(today.year))
    mailgun.faults["POST /v1/analytics/metrics"] = failing(500)
    assert siteops.admin.get(usage) == days
    assert siteops.admin.get(f"{usage}?period=month", expect=502)["code"] == "mailgun_usage_error"


def test_usage_by_month_covers_12_months_and_by_year_24(siteops, mailgun, sending):
    today = datetime.now(UTC)
    months = [divmod(today.year * 12 + today.month - 1 - back, 12) for back in range(30)]
    mailgun.stats["mg.example.com"] = [
        {"time": format_datetime(datetime(year, month + 1, 1, tzinfo=UTC)), "accepted_outgoing_count": 1}
        for year, month in months
    ]

    usages = [siteops.admin.get(f"{sending.path}/mailgun/usage?period={period}") for period in ("month", "year")]

    assert [each["totals"]["sent"] for each in usages] == [12, 24]


@pytest.mark.one_database
def test_one_suppression_is_lifted_and_never_the_whole_list(siteops, mailgun, sending):
    path, admin = f"{sending.path}/mailgun/suppressions", siteops.admin
    mailgun.suppressed["mg.example.com", "bounces"] = {a: {"address": a} for a in ("a+b/c@x.example", "d@x.example")}

    for wrong in ({}, {"address": " "}, {"address": "."}):
        admin.delete(f"{path}/bounces", wrong, expect=400)
    admin.delete(f"{path}/bounces?address={quote('a+b/c@x.example')}")

    assert admin.get(f"{path}/bounces")["items"] == [{"address": "d@x.example"}]
    assert admin.get(f"{path}/routes", expect=400)["code"] == "invalid_type"
    mailgun.faults["GET /v3/mg.example.com/bounces"] = failing(400)
    assert admin.get(f"{path}/bounces", expect=400)["code"] == "mailgun_api_error"


@pytest.mark.one_database
def test_an_installation_with_no_sender_answers_with_errors(siteops, add_domain):
    domain = add_domain(create_dns_zone=False)
    reads = [siteops.admin.get(f"{domain.path}/mailgun{part}") for part in ("", "/events", "/usage")]
    for reply in (*reads, set_up(domain)):
        assert list(reply) == ["errors"] and "mail_a" in reply["errors"][0]


@pytest.mark.one_database
def test_a_key_that_was_not_added_is_warned_of_until_it_is(siteops, powerdns, mailgun, add_domain):
    domain = add_domain()
    other = domain.add("TXT", "s1._domainkey.mg", "k=rsa; p=other")
    set_up(domain)

    [warning] = siteops.admin.get(f"{domain.path}/mailgun")["warnings"]
    assert "s1._domainkey.mg.example.com was not added" in warning
    siteops.admin.delete(f"{domain.dns}/records/{other['id']}")
    set_up(domain)
    assert siteops.admin.get(f"{domain.path}/mailgun")["warnings"] == []
    siteops.admin.delete(f"{domain.path}/mailgun")
    assert powerdns.dig("s1._domainkey.mg.example.com", "TXT") == powerdns.dig("mg.example.com", "MX") == []
