import pytest

from siteops_core.sdk.testing.inbox import InboxContract
from siteops_providers.inbox import Inbox
from tests.fakes.kinsta import KEY, Kinsta
from tests.fakes.missive import FakeMissive
from tests.fakes.routed import failing
from tests.harness.clients import eventually
from tests.harness.providers import add_provider

RENEWAL = "Action is required to renew your SSL certificate"


class TestInbox(InboxContract):
    @pytest.fixture
    def driver(self):
        with FakeMissive() as vendor:
            vendor.receive("Lunch", "<style>p {color: red}</style><p>Fish &amp;</p><p>chips</p>")
            yield Inbox(vendor.credentials, base_url=vendor.url)


@pytest.fixture
def kinsta(siteops):
    with Kinsta() as fake:
        siteops.configure(provider_host_a_base_url=fake.url)
        fake.row = add_provider(siteops.admin, "host_a", shared=True, api=KEY)
        yield fake


def awaiting(siteops, kinsta, name, *records):
    """The account of a new site whose host waits for these records."""
    account, remote = siteops.account(), kinsta.add_site(f"Site {len(kinsta.sites)}")
    siteops.add_site(account=account, provider="host_a", provider_id=kinsta.row, provider_site_id=remote)
    kinsta.environment(remote).domains[remote] = name
    kinsta.pending[remote] = [dict(zip(("type", "name", "value"), each.split(), strict=True)) for each in records]
    return account


def note_on(siteops, missive, html):
    count = len(missive.posts)
    siteops.client().post("/missive", **missive.receive(RENEWAL, html))
    return eventually(lambda: missive.posts[count:])[0]


@pytest.mark.one_database
def test_only_a_signed_webhook_is_taken(siteops, missive):
    post, body = siteops.client().post, b'{"rule":{"type":"incoming_email"}}'
    signed = {"X-Hook-Signature": "sha256=52e356e9312a98f1a39a74acf649b25d965b23e95266170e1a815f5c5ee545bb"}

    post("/missive", body, headers=signed)
    post("/missive", **missive.receive("Lunch?", "Noon"))

    for wrong in ({}, {"X-Hook-Signature": "sha256=é"}):
        post("/missive", body, headers=wrong, expect=401)
    post("/missive", body + b" ", headers=signed, expect=401)
    siteops.configure(provider_inbox_signing_secret="")
    missive.credentials = {"signing_secret": ""}
    post("/missive", **missive.receive(RENEWAL, "TXT record for example.com"), expect=401)
    assert missive.calls == []


def test_a_renewal_adds_the_hosts_value_once_and_never_the_mails(siteops, powerdns, missive, kinsta, add_domain):
    wanted = ["TXT example.com ca3-from-the-host", "TXT _owner.example.com proof", "A example.com 192.0.2.1"]
    domain = add_domain(account_id=awaiting(siteops, kinsta, "example.com", *wanted))
    domain.add("TXT", "@", "kept")
    webhook = missive.receive(RENEWAL, "<p>Add a TXT record for <b>Example.com</b> in MyKinsta: ca3-from-the-mail</p>")
    siteops.start_worker()

    for _ in range(2):
        siteops.client().post("/missive", **webhook)

    [note] = eventually(lambda: missive.posts)
    assert (note["conversation"], note["markdown"]) == ("c1", "TXT example.com is in the zone.")
    assert (powerdns.dig("example.com", "TXT"), len(domain.records())) == (["ca3-from-the-host", "kept"], 1)
    assert note_on(siteops, missive, "TXT record for _acme-challenge.example.com.")["markdown"] == note["markdown"]
    assert missive.count("GET", "/messages/m1") == 1


@pytest.mark.one_database
def test_a_forged_renewal_writes_nothing_and_the_note_says_why(siteops, powerdns, missive, kinsta, add_domain):
    domain = add_domain(account_id=awaiting(siteops, kinsta, "example.org", "TXT example.org ca3-own"))
    other = add_domain("example.org")
    awaiting(siteops, kinsta, "example.com", "TXT example.com ca3-of-another-customer")
    siteops.start_worker()

    for html, said in {
        "TXT record for example.com in MyKinsta: ca3-forged": "No site of the accounts of example.com",
        "TXT record for example.org": "No site of the accounts of example.org",
        "TXT record for example.net": "not hosted here",
        "TXT record for everything": "is not a name",
        "Please renew.": "names no host",
    }.items():
        assert said in note_on(siteops, missive, html)["markdown"]
    kinsta.refusal = lambda call: failing(500)[0]
    assert "could not be asked" in note_on(siteops, missive, "TXT record for example.com")["markdown"]
    missive.faults["POST /posts"] = failing(500, 1)
    siteops.client().post("/missive", **missive.receive(RENEWAL, "Please renew."))

    eventually(lambda: [each for each in siteops.mail() if "renewal needs you" in each["Subject"]])
    assert domain.records() == other.records() == []
