from urllib.parse import quote

import pytest

from tests.fakes.mail_vendors import FakeForwardEmail
from tests.fakes.routed import failing, lost
from tests.fakes.server import Answer


def activate(domain, expect=200, **fields):
    return domain.client.post(f"{domain.path}/activate-forward-email", fields, expect=expect)


def forward(domain, name, recipients, expect=200):
    return domain.client.post(f"{domain.path}/email-forwards", {"name": name, "recipients": recipients}, expect=expect)


def test_mail_moves_to_the_forwarder_only_when_asked_twice(siteops, powerdns, mailgun, add_domain):
    domain, admin, mailgun.dig = add_domain(), siteops.admin, powerdns.dig
    domain.load('@ MX 1 mail.example.net.\n@ TXT "v=spf1 mx -all"\n@ TXT "proof=1"')
    assert admin.get(f"{domain.path}/email-forwarding/status")["forwarding_active"] is False

    refused = activate(domain, expect=409)
    assert (refused["code"], mailgun.domains) == ("mx_conflict", {})
    assert "mail.example.net" in refused["message"]
    assert activate(domain, overwrite_mx=True)["warnings"] == []
    assert [row["action"] for row in siteops.activity("entity_type=email_forward")] == ["created"]

    assert sorted(powerdns.dig("example.com", "MX")) == ["10 mxa.mailgun.org.", "10 mxb.mailgun.org."]
    assert sorted(powerdns.dig("example.com", "TXT")) == ["proof=1", "v=spf1 mx include:mailgun.org -all"]
    status = admin.get(f"{domain.path}/email-forwarding/status?verify=1")
    assert (status["forwarding_active"], status["has_mx_record"], status["state"]) == (True, True, "active")
    assert admin.get(domain.path)["details"] == {"mailgun_forwarding_id": status["mailgun_domain"]["id"]}
    assert activate(domain, expect=400)["code"] == "already_active"

    forward(domain, "sales", "a@example.net")
    removed = admin.delete(f"{domain.path}/email-forwarding")
    assert (removed["domain"]["details"], mailgun.domains, mailgun.routes) == ({}, {}, {})
    assert admin.get(f"{domain.path}/email-forwarding/logs", expect=404)["code"] == "forwarding_not_configured"


@pytest.mark.one_database
def test_each_address_reaches_its_own_recipients(siteops, mailgun, add_domain):
    activate(domain := add_domain(create_dns_zone=False))

    rest = forward(domain, "", [{"address": "rest@example.net"}])
    sales = forward(domain, " A.B+eu@Example.com ", "a@example.net, b@Bücher.example; a@example.net")

    assert (rest["name"], rest["priority"], sales["name"], sales["priority"]) == ("*", 100, "a.b+eu", 0)
    assert mailgun.deliver("a.b+eu@example.com") == ["a@example.net", "b@xn--bcher-kva.example"]
    assert mailgun.deliver("axbeu@example.com") == ["rest@example.net"]
    assert mailgun.deliver("a.b+eu@example.com.au") == []
    path = f"{domain.path}/email-forwards/{sales['id']}"
    assert siteops.admin.put(path, {}, expect=400)["code"] == "no_changes"
    assert siteops.admin.put(path, {"name": "shop"})["recipients"] == sales["recipients"]
    stale = {"recipients": "c@example.net", "old_recipients": ["a@example.net"]}
    assert siteops.admin.put(path, stale, expect=409)["code"] == "alias_changed"
    assert [each["name"] for each in siteops.admin.get(f"{domain.path}/email-forwards")] == ["shop", "*"]
    siteops.admin.delete(path)
    assert mailgun.deliver("shop@example.com") == ["rest@example.net"]


@pytest.mark.one_database
def test_bad_aliases_and_loops_are_refused(mailgun, add_domain):
    activate(domain := add_domain(create_dns_zone=False))
    forward(domain, "first", "second@example.com")

    for name in ('a")', "a|b", ".*", "a b", "a@other.example", "/a/"):
        assert "name" in forward(domain, name, "a@example.net", expect=400)["message"]
    for recipients in ("", [], "nobody", 'a@example.net")', "https://example.net/hook", [{}], "first@example.com"):
        assert "recipients" in forward(domain, "second", recipients, expect=400)["message"]
    assert "loop" in forward(domain, "*", "anyone@example.com", expect=400)["message"]
    assert forward(domain, "FIRST", "a@example.net", expect=409)["code"] == "alias_exists"
    assert len(mailgun.routes) == 1


@pytest.mark.one_database
def test_routes_of_other_tools_are_read_and_those_of_other_domains_left_alone(siteops, mailgun, add_domain):
    activate(domain := add_domain(create_dns_zone=False))
    foreign = [mailgun.add_route(f'match_recipient("u{n}@notexample.com")', "stop()") for n in range(1001)]
    old = mailgun.add_route(
        "match_recipient('first.last@example.com')", "forward('a@x.example,b@x.example')", "store()"
    )
    path = f"{domain.path}/email-forwards"

    [listed] = siteops.admin.get(path)
    siteops.admin.put(f"{path}/{old['id']}", {"recipients": ["c@example.net"]})
    siteops.admin.delete(f"{path}/{foreign[0]['id']}", expect=404)

    assert (listed["name"], listed["recipients"]) == ("first.last", ["a@x.example", "b@x.example"])
    assert old["actions"] == ['forward("c@example.net")', "store()", "stop()"]
    assert siteops.admin.delete(f"/domains/{domain.domain_id}")["removed"] == ["email_forwarding"]
    assert list(mailgun.routes.values()) == foreign


@pytest.mark.one_database
def test_a_customer_can_finish_a_broken_activation_but_adopt_nothing(siteops, constellix, mailgun, add_domain):
    site = siteops.add_site()
    customer = siteops.user(account=site.account_id)
    activate(add_domain("agency.example"))
    mailgun.domains["house.example"] = mailgun.domains["agency.example"]
    house, domain = (add_domain(name, customer, site_id=site.site_id) for name in ("house.example", "shop.example"))
    for each in (house, domain):
        siteops.admin.post(f"{each.path}/confirm")
    assert "adopt" in activate(house, expect=403)["message"]

    mailgun.faults["POST /v4/domains"] = [lost]
    assert activate(domain, expect=502)["code"] == "api_error"
    constellix.fault = lambda call: call.method == "POST" and Answer(500)
    assert "provider has shop.example now" in activate(domain, expect=502)["message"]
    assert customer.get(domain.path)["details"] == {}
    constellix.fault = lambda call: None
    activate(domain)
    assert [each["type"] for each in domain.records()] == ["CNAME", "MX", "TXT", "TXT"]


@pytest.mark.one_database
def test_logs_are_paged_within_the_domain(siteops, mailgun, add_domain):
    activate(domain := add_domain(create_dns_zone=False))
    mailgun.events["example.com"] = [{"event": kind, "recipient": "a"} for kind in ["delivered", "opened"] * 101]
    logs = f"{domain.path}/email-forwarding/logs"

    first = siteops.admin.get(logs)
    link = first["paging"]["next"]

    assert (len(first["items"]), len(siteops.admin.get(f"{logs}?page_url={quote(link)}")["items"])) == (100, 1)
    calls = len(mailgun.calls)
    for wrong in (link.replace("example.com", "other.example"), f"{link}/../../../routes", f"{mailgun.url}/v3/routes"):
        siteops.admin.get(f"{logs}?page_url={quote(wrong)}", expect=400)
    assert len(mailgun.calls) == calls
    mailgun.faults["GET /v3/routes"] = failing(400)
    assert siteops.admin.get(f"{domain.path}/email-forwards", expect=400)["code"] == "mailgun_error"


@pytest.mark.one_database
def test_a_domain_stays_with_the_forwarder_that_it_began_with(siteops, powerdns, mailgun, add_domain):
    with FakeForwardEmail() as vendor:
        siteops.configure(**vendor.settings, forwarding_provider="forwarder")
        vendor.dig = powerdns.dig
        domain = add_domain()
        assert activate(domain)["mailgun_domain"]["state"] == "active"
        siteops.configure(forwarding_provider="mail_a")

        alias = forward(domain, "*", "a@example.net")
        vendor.aliases["example.com"][alias["id"]]["labels"] = ["kept"]
        siteops.admin.put(f"{domain.path}/email-forwards/{alias['id']}", {"recipients": "b@example.net"})

        [stored] = vendor.aliases["example.com"].values()
        assert (stored["recipients"], stored["labels"], mailgun.calls) == (["b@example.net"], ["kept"], [])
        assert siteops.admin.get(f"{domain.path}/email-forwarding/logs", expect=400)["code"] == "not_supported"
        del vendor.domains["example.com"], vendor.aliases["example.com"]
        assert siteops.admin.delete(f"{domain.path}/email-forwarding")["domain"]["details"] == {}


def test_turning_forwarding_off_gives_the_earlier_mx_back(siteops, powerdns, mailgun, add_domain):
    domain, admin = add_domain(), siteops.admin
    domain.load("@ MX 1 mail.example.net.\n@ MX 5 spare.example.net.")
    earlier, path = powerdns.dig("example.com", "MX"), f"{domain.path}/email-forwarding"
    activate(domain, overwrite_mx=True)

    assert admin.get(f"{path}/status")["earlier_mx"] == earlier
    assert "mail.example.net" in admin.delete(path)["message"]
    assert (powerdns.dig("example.com", "MX"), powerdns.dig("s1._domainkey.example.com", "TXT")) == (earlier, [])

    assert activate(domain, overwrite_mx=True)["warnings"] == []
    assert "receives no mail" in admin.delete(f"{path}?restore_mx=false")["message"]
    assert powerdns.dig("example.com", "MX") == []

    domain.add("MX", "", ["10 mxa.mailgun.org", "10 mxb.mailgun.org"])
    assert activate(domain)["warnings"] == []
    domain.load("@ MX 1 new.example.net.", replace=True)
    admin.delete(path)
    assert powerdns.dig("example.com", "MX") == ["1 new.example.net."]
