import pytest

from siteops_core.sdk.testing.dns import DnsContract
from siteops_providers.cloudflare import Cloudflare
from siteops_providers.dns_a import DnsA
from siteops_providers.powerdns import PowerDns
from tests.fakes.dns_vendors import FakeCloudflare, FakeConstellix
from tests.fakes.server import Answer

pytestmark = pytest.mark.one_database


class TestPowerDns(DnsContract):
    @pytest.fixture
    def driver(self, powerdns_server):
        options = {"nameservers": "ns1.example.net"}
        return PowerDns({"api_key": powerdns_server.api_key}, base_url=powerdns_server.url, options=options)


class TestDnsA(DnsContract):
    @pytest.fixture
    def driver(self):
        with FakeConstellix() as vendor:
            yield DnsA(vendor.credentials, base_url=vendor.url)


class TestCloudflare(DnsContract):
    @pytest.fixture
    def driver(self):
        with FakeCloudflare() as vendor:
            yield Cloudflare(vendor.credentials, base_url=vendor.url)


def test_the_soa_nameserver_counts_only_with_vanity_nameservers(siteops, constellix, add_domain):
    siteops.configure(provider_dns_a_soa_nameserver="ns1.agency.example")
    plain = constellix.zones[add_domain("plain.example").remote_id]
    siteops.configure(provider_dns_a_vanity_id="7")
    vain = constellix.zones[add_domain("vain.example").remote_id]

    assert not {"soa", "vanityNameserver"} & plain.keys()
    assert (vain["vanityNameserver"], vain["soa"]["primaryNameserver"]) == (7, "ns1.agency.example")


def test_a_record_with_failover_is_shown_and_never_overwritten(constellix, add_domain):
    domain = add_domain()
    value = {"mode": "normal", "values": [{"value": "192.0.2.1", "order": 1}]}
    stored = {"id": 9, "name": "www", "type": "A", "ttl": 30, "mode": "failover", "value": value}
    constellix.records[domain.remote_id]["9"] = dict(stored)

    assert domain.records()[0]["read_only"] == "it is in failover mode"
    assert "failover" in domain.load("www 300 A 192.0.2.2")["warnings"][0]
    assert constellix.records[domain.remote_id] == {"9": stored}


def test_a_change_of_type_that_fails_puts_the_old_record_back(siteops, constellix, add_domain):
    domain = add_domain()
    old = domain.add("A", "www", "192.0.2.1")
    constellix.fault = lambda call: b"CNAME" in call.body and Answer(422, {"errors": {"value": ["Not today."]}})

    refusal = siteops.admin.put(
        f"{domain.dns}/records/{old['id']}", {"type": "CNAME", "value": "a.example"}, expect=400
    )

    assert (refusal["code"], "Not today." in refusal["message"], domain.records()) == ("dns_error", True, [old])


def test_a_proxied_name_stays_proxied_through_every_change(siteops, cloudflare, add_domain):
    domain = add_domain()
    record = domain.add("A", "www", "192.0.2.1")
    next(iter(cloudflare.records[domain.remote_id].values())).update(proxied=True, ttl=1)

    for kind, value in (("A", ["192.0.2.2", "192.0.2.3"]), ("CNAME", ["front.example.net"])):
        record = siteops.admin.put(f"{domain.dns}/records/{record['id']}", {"type": kind, "value": value})["data"]
        stored = cloudflare.records[domain.remote_id].values()
        assert sorted((each["content"], each["proxied"], each["ttl"]) for each in stored) == [
            (v, True, 1) for v in value
        ]


def test_cloudflares_unicode_name_of_a_zone_is_read_as_browsers_do(cloudflare, add_domain):
    domain = add_domain("straße.example")
    domain.add("A", "www", ["192.0.2.1"])
    cloudflare.zones[domain.remote_id]["name"] = "straße.example"

    assert [each["name"] for each in domain.records()] == ["www"]


def test_cloudflares_own_records_are_marked_and_never_sent(siteops, cloudflare, add_domain):
    domain = add_domain()
    record = domain.add("A", "worker", "192.0.2.1")
    next(iter(cloudflare.records[domain.remote_id].values())).update(meta={"read_only": True})
    writes = len(cloudflare.writes)

    assert "manages it" in domain.records()[0]["read_only"]
    assert "manages it" in siteops.admin.delete(f"{domain.dns}/records/{record['id']}", expect=400)["message"]
    assert len(cloudflare.writes) == writes
    report = domain.load("worker A 192.0.2.2\nwww A 192.0.2.3")
    assert [each["change"] for each in report["records"]] == ["unsupported", "create"]
    assert [each["value"][0]["value"] for each in domain.records()] == ["192.0.2.1", "192.0.2.3"]


def test_cloudflare_gets_a_zone_only_when_its_account_is_clear(siteops, cloudflare, add_domain):
    cloudflare.accounts.append("second")
    assert "id of the account" in siteops.admin.post("/domains", {"name": "example.com"}, expect=502)["message"]
    siteops.configure(provider_cloudflare_account_id="second")
    assert add_domain().remote_id in cloudflare.zones


def test_cloudflares_mx_priority_is_read_from_either_place_and_never_guessed(siteops, cloudflare, add_domain):
    domain = add_domain()
    path = f"{domain.dns}/records/{domain.add('MX', '', '10 mx.example.net')['id']}"
    [stored] = cloudflare.records[domain.remote_id].values()
    del stored["priority"]
    assert "only a part" in domain.records()[0]["read_only"]

    stored["data"] = {"priority": 20, "target": "mx.example.net"}
    assert domain.records()[0]["value"][0]["priority"] == 20
    siteops.admin.put(path, {"type": "MX", "value": "30 mx.example.net"})
    assert domain.records()[0]["value"][0]["priority"] == 30


def test_a_target_that_constellix_keeps_without_a_dot_goes_back_as_it_came(siteops, constellix, add_domain):
    domain = add_domain()
    value = [{"server": host, "priority": 10, "enabled": True} for host in ("mail.example.com", "spare")]
    stored = constellix.records[domain.remote_id]["9"] = {"id": 9, "name": "", "type": "MX", "ttl": 60, "value": value}

    [record] = domain.records()
    change = {"type": "MX", "ttl": 120, "value": [*record["value"], "20 third.example.net"]}
    siteops.admin.put(f"{domain.dns}/records/{record['id']}", change)

    assert [each["server"] for each in record["value"]] == ["mail.example.com.", "spare.example.com."]
    assert [each["server"] for each in stored["value"]] == ["mail.example.com", "spare", "third.example.net."]
