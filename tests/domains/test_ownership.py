from dataclasses import dataclass

import pytest

from siteops_core.domains.models import Domain, DomainLink
from tests.domains.conftest import AddedDomain
from tests.fakes.server import Answer
from tests.harness.clients import Client

one_database = pytest.mark.one_database


@dataclass
class Customer:
    client: Client
    site_id: int
    account_id: int

    def add(self, name, expect=200, **fields):
        reply = self.client.post("/domains", {"name": name, "site_id": self.site_id, **fields}, expect=expect)
        return AddedDomain(self.client, **reply) if expect == 200 else reply


@pytest.fixture
def customers(siteops):
    sites = siteops.add_site(), siteops.add_site()
    return [Customer(siteops.user(account=each.account_id), each.site_id, each.account_id) for each in sites]


def added_in_a_release(siteops, name, customer, powerdns=None):
    """When any name could be added."""
    zone = {"dns_provider": "powerdns", "remote_id": f"{name}."} if powerdns else {}
    with siteops.installation.writing() as ctx:
        ctx.db.add(Domain(name=name, added_by_admin=False, links=[DomainLink(account_id=customer.account_id)], **zone))
    if powerdns:
        powerdns.publish(name, name, "A", "192.0.2.66")


@one_database
def test_a_member_adds_only_a_registrable_name_or_one_under_their_own(siteops, powerdns, customers):
    a, b = customers
    siteops.configure(public_url="https://ops.agency.example", reserved_domains="brand.example")

    for name in ("mail.b.test", "www.www.b.test", "shop.b.co.uk", "github.io", "nhs.uk"):
        assert a.add(name, 403, create_dns_zone=False)["code"] == "domain_not_registrable", name
    for name in ("example.net", "ns1.example.net", "agency.example", "brand.example"):
        assert a.add(name, 403, create_dns_zone=False)["code"] == "domain_reserved", name
    b.add("b.test").add("A", "mail", "192.0.2.2")
    a.add("mail.b.test", 403)
    a.add("a.co.uk")
    a.add("shop.a.co.uk")

    assert powerdns.zones() == ["a.co.uk.", "b.test.", "shop.a.co.uk."]
    assert powerdns.dig("mail.b.test", "A") == ["192.0.2.2"]


@one_database
def test_nameservers_that_a_vendor_names_only_afterwards_are_reserved_too(constellix, customers):
    assert (customers[0].add("example.net", 403)["code"], constellix.zones) == ("domain_reserved", {})


def test_overlap_between_accounts_is_checked_both_ways(siteops, powerdns, customers, add_domain):
    a, b = customers
    add_domain("mail.b.test", account_id=a.account_id)
    add_domain("a.test", account_id=a.account_id)

    assert "mail.b.test" not in b.add("b.test", 409, take_over=True, allow_overlap=True)["message"]
    for name in ("b.test", "shop.a.test"):
        refusal = siteops.admin.post("/domains", {"name": name, "account_id": b.account_id}, expect=409)
        assert refusal["code"] == "domain_overlap"
    domain = add_domain("b.test", account_id=b.account_id, allow_overlap=True)

    assert "zone of its own" in domain.add("A", "mail", "192.0.2.2", expect=400)["message"]
    assert "zone of its own" in domain.load("x.mail A 192.0.2.2\nmail NS ns1.example.net.")["warnings"][0]
    assert [each["type"] for each in domain.records()] == ["NS"]


def test_a_squatter_gets_no_mail_and_proof_of_control_takes_over(siteops, powerdns, public_dns, mailgun, customers):
    a, b = customers
    public_dns.publish("b.test", "b.test", "A", "192.0.2.2")
    squatted = a.add("b.test")
    squatted.add("A", "www", "192.0.2.66")
    added_in_a_release(siteops, "mail.b.test", a, powerdns)

    assert a.client.post(f"{squatted.path}/activate-forward-email", {}, expect=403)["code"] == "domain_unconfirmed"
    a.client.post(f"{squatted.path}/mailgun/setup", {"domain": "mg.b.test"}, expect=403)
    assert (a.client.post(f"{squatted.path}/confirm", expect=403)["code"], mailgun.domains) == ("proof_missing", {})

    proof = b.add("b.test", 409)["proof"]
    assert b.add("b.test", 403, take_over=True)["code"] == "proof_missing"
    public_dns.publish("b.test", proof["name"], "TXT", f'"{proof["value"]}"')
    a.client.post(f"{squatted.path}/confirm", expect=403)
    domain = b.add("b.test", take_over=True)

    domain.add("A", "mail", "192.0.2.2")
    assert (powerdns.dig("mail.b.test", "A"), powerdns.dig("www.b.test", "A")) == (["192.0.2.2"], [])
    assert a.client.get("/domains") == []
    assert b.client.post(f"{domain.path}/activate-forward-email", {})["forwarding_active"]
    assert "proof" not in a.add("b.test", 409, take_over=True)


@one_database
def test_a_domain_that_points_here_already_is_not_confirmed_by_whoever_adds_it(siteops, powerdns, customers):
    a, b = customers
    siteops.configure(proof_resolvers=powerdns.address)
    domain, beneath = a.add("b.test"), a.add("shop.b.test", create_dns_zone=False)

    for each in (domain, beneath):
        proof = a.client.get(each.path)["proof"]
        domain.add("TXT", proof["name"], proof["value"])
        assert powerdns.dig(proof["name"], "TXT") == [proof["value"]]
        assert a.client.post(f"{each.path}/confirm", expect=403)["code"] == "served_here"

    siteops.admin.post("/domains", {"name": "b.test", "account_id": b.account_id, "take_over": True})
    assert a.client.get("/domains") == []


@one_database
def test_a_proof_confirms_a_domain_with_its_own_names_beneath(siteops, powerdns, public_dns, customers):
    a, b = customers
    domain, beneath = a.add("a.test"), a.add("shop.a.test")
    proof = a.client.get(domain.path)["proof"]
    public_dns.publish("a.test", proof["name"], "TXT", f'"{proof["value"]}"')

    a.client.post(f"{domain.path}/confirm")

    assert [a.client.get(each.path)["confirmed"] for each in (domain, beneath)] == [True, True]
    b.add("b.test")
    added_in_a_release(siteops, "mail.b.test", a, powerdns)
    [taken] = [each["domain_id"] for each in a.client.get("/domains") if each["name"] == "mail.b.test"]
    a.client.post(f"/domain/{taken}/confirm", expect=403)


@one_database
def test_an_administrator_takes_over_only_when_nothing_of_the_claim_stays(siteops, constellix, customers, add_domain):
    a, b = customers
    a.add("b.test").add("A", "www", "192.0.2.66")
    wanted = {"name": "b.test", "account_id": b.account_id, "take_over": True}

    constellix.fault = lambda call: call.method == "DELETE" and Answer(500)
    assert siteops.admin.post("/domains", wanted, expect=502)["code"] == "takeover_failed"
    constellix.fault = lambda call: None

    assert (add_domain(**wanted).records(), a.client.get("/domains")) == ([], [])


def test_overlaps_that_exist_are_reported_once(siteops, powerdns, customers, add_domain):
    a, b = customers
    add_domain("b.test", account_id=b.account_id)
    for name in ("mail.b.test", "ns1.example.net", "shop.c.test", "a.test", "shop.a.test"):
        added_in_a_release(siteops, name, a)

    siteops.run_recurring("domain-overlaps")
    siteops.run_recurring("domain-overlaps")

    [mail] = siteops.mail()
    text = mail.get_body("plain").get_content()
    assert all(name in text for name in ("mail.b.test lies under b.test", "ns1.example.net holds", "shop.c.test"))
    assert "a.test" not in text
