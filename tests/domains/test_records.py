from concurrent.futures import ThreadPoolExecutor

import pytest

from siteops_core.domains.publishing import merged_spf, publish_where_hosted
from siteops_core.sdk import VerificationRecord


def test_a_record_is_served_replaced_and_deleted_with_its_history(siteops, powerdns, add_domain):
    domain = add_domain()
    record = domain.add("a", "WWW.Example.com.", [{"value": "192.0.2.1"}, "192.0.2.2"], ttl="600")
    assert (powerdns.dig("www.example.com", "A"), domain.records()) == (["192.0.2.1", "192.0.2.2"], [record])

    change = {"type": "CNAME", "name": "www", "value": [{"value": "Bücher.example"}]}
    record = siteops.admin.put(f"{domain.dns}/records/{record['id']}", change)["data"]
    assert powerdns.dig("www.example.com", "CNAME") == ["xn--bcher-kva.example."]

    other = add_domain("example.org")
    other.add("CNAME", "www", "example.net")
    siteops.admin.delete(f"{other.dns}/records/{record['id']}", expect=404)
    removal = {"record_updates": [{"record_status": "remove-record", "record_id": record["id"]}]}
    assert siteops.admin.post(f"/dns/{other.remote_id}/bulk", removal)[0]["errors"] and other.records()
    siteops.admin.delete(f"{domain.dns}/records/{record['id']}")

    rows = [row for row in siteops.activity("entity_type=dns_record") if row["entity_name"] == "example.com"]
    assert ([row["action"] for row in rows], domain.records()) == (["created", "updated", "deleted"], [])
    assert rows[1]["context"]["old"]["values"] == ["192.0.2.1", "192.0.2.2"]
    assert rows[1]["context"]["new"] == {
        "type": "CNAME",
        "name": "www",
        "ttl": 600,
        "values": ["xn--bcher-kva.example."],
    }


@pytest.mark.one_database
def test_every_type_can_be_sent_back_as_it_is_listed(siteops, constellix, add_domain):
    domain = add_domain()
    values = {
        "A": [{"value": "192.0.2.1"}, {"value": "192.0.2.2", "enabled": False}],
        "AAAA": "2001:DB8:0::1",
        "ANAME": "front.example.net",
        "CAA": [{"flags": 0, "tag": "issue", "data": "ca.example.net"}],
        "CNAME": "@",
        "HTTP": "https://example.net/a?b",
        "MX": [{"server": "mx.example.net", "priority": "10"}, {"server": "mail", "priority": 5}],
        "NS": ["ns.example.net"],
        "SPF": '"v=spf1 " "-all"',
        "SRV": [{"host": "sip.example.net", "priority": 0, "weight": 5, "port": 5060}],
        "TXT": ['"\\"quoted\\""', "é;"],
    }
    written = [domain.add(kind, kind.lower(), value) for kind, value in values.items()]
    writes = len(constellix.writes)

    assert domain.records() == written
    assert [siteops.admin.put(f"{domain.dns}/records/{each['id']}", each)["data"] for each in written] == written
    assert len(constellix.writes) == writes
    assert written[5]["value"] == {"url": "https://example.net/a?b", "hard": True, "redirectType": "301"}
    assert written[6]["value"][0] == {"priority": 5, "server": "mail.example.com.", "enabled": True}


@pytest.mark.one_database
def test_a_wrong_record_never_reaches_the_vendor(constellix, add_domain):
    domain = add_domain()
    domain.add("CNAME", "www", "example.net")
    domain.add("TXT", "notes", "one")
    writes = len(constellix.writes)

    for kind, name, value, cause in [
        ("A", "a", "192.0.2.256", "IPv4"),
        ("AAAA", "a", "fe80::1%eth0", "IPv6"),
        ("A", "a", [], "needs a value"),
        ("A", "a.example.org.", "192.0.2.1", "outside"),
        ("A", "notexample.com", "192.0.2.1", "outside"),
        ("A", "www.other.co.uk", "192.0.2.1", "outside"),
        ("A", "a.*", "192.0.2.1", "not a DNS name"),
        ("A", "www", "192.0.2.1", "beside its CNAME"),
        ("CNAME", "notes", "example.net", "beside its TXT"),
        ("CNAME", "@", "example.net", "apex"),
        ("CNAME", "a", ["b.example", "c.example"], "only one"),
        ("CNAME", "a", "a.example.com", "itself"),
        ("CNAME", "a", "https://example.net/", "host name"),
        ("MX", "", [{"server": "192.0.2.1", "priority": 1}], "host name"),
        ("MX", "", [{"server": "mx.example.net"}], "priority"),
        ("NS", "", "ns.example.net", "provider"),
        ("TXT", "notes", "two", "already has"),
        ("TXT", "", ["v=spf1 a -all", "v=spf1 mx -all"], "two SPF"),
        ("HTTP", "a", "ftp://example.net", "URL"),
    ]:
        refusal = domain.add(kind, name, value, expect=400)
        assert (refusal["code"], cause in refusal["message"]) == ("dns_error", True), refusal
    assert len(constellix.writes) == writes


@pytest.mark.one_database
@pytest.mark.parametrize("vendor", ["powerdns", "constellix", "cloudflare"])
def test_bulk_items_run_in_order_and_fail_alone(siteops, add_domain, vendor, request):
    request.getfixturevalue(vendor)
    domain = add_domain()
    old, text = domain.add("A", "www", "192.0.2.1")["id"], domain.add("TXT", "", "one")["id"]
    new = {"record_status": "new-record", "record_id": "new_1", "record_name": "www", "record_ttl": 300}
    edit = {"record_status": "edit-record", "record_id": text, "record_type": "TXT", "record_name": ""}
    items = [
        new | {"record_type": "CNAME", "record_value": "example.net"},
        {"record_status": "remove-record", "record_id": str(old), "record_type": "A"},
        new | {"record_type": "CNAME", "record_value": "example.net"},
        new | {"record_type": "NONE", "record_value": "x"},
        edit | {"record_value": ["one", "two"]},
        edit | {"record_value": ["three"]},
    ]

    results = siteops.admin.post(f"/dns/{domain.remote_id}/bulk", {"record_updates": items})

    assert ["errors" in each for each in results] == [True, False, False, True, False, False]
    assert (results[1]["message"], results[2]["type"], results[2]["record_id"]) == ("Record deleted", "cname", "new_1")
    assert [(each["id"], [item["value"] for item in each["value"]]) for each in domain.records()] == [
        (results[2]["data"]["id"], ["example.net."]),
        (text, ["three"]),
    ]
    logged = [
        (row["action"], row["context"]["type"], row["context"]["name"])
        for row in siteops.activity("entity_type=dns_record")
    ]
    assert logged[2:] == [("deleted", "A", "www"), ("created", "CNAME", "www"), *[("updated", "TXT", "")] * 2]


def test_a_record_lives_an_hour_unless_told_and_no_stranger_writes_one(siteops, constellix, add_domain):
    domain, stranger = add_domain(), siteops.user(account=siteops.account())
    record = domain.add("A", "www", "192.0.2.1")
    change = {"type": "A", "name": "shop", "value": "192.0.2.2"}

    refusals = [
        stranger.post(f"{domain.dns}/records", change, expect=403),
        stranger.put(f"{domain.dns}/records/{record['id']}", change, expect=403),
        stranger.delete(f"{domain.dns}/records/{record['id']}", expect=403),
        stranger.post(f"/dns/{domain.remote_id}/bulk", {"record_updates": []}, expect=403),
        stranger.post("/domains/import", {"domain": domain.name, "zone": "shop A 192.0.2.2"}, expect=403),
    ]

    assert [each["code"] for each in refusals] == ["token_invalid"] * 5
    assert (record["ttl"], domain.records()) == (3600, [record])


def test_values_that_are_added_at_once_are_all_kept(siteops, powerdns, add_domain):
    add_domain().add("TXT", "", ["first", {"value": "parked", "enabled": False}])

    def add(value):
        with siteops.installation.calling_out() as ctx:
            publish_where_hosted(ctx, [VerificationRecord(name="example.com", type="TXT", value=value)])

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(add, "abcdea"))

    assert powerdns.dig("example.com", "TXT") == [*"abcde", "first"]
    assert "parked" in powerdns.call("GET", "zones/example.com.").text


@pytest.mark.parametrize(
    ("policy", "merged"),
    [
        ("v=spf1 mx -all", "v=spf1 mx include:a.example -all"),
        ("v=spf1 redirect=b.example", "v=spf1 include:a.example redirect=b.example"),
        ("v=spf1 include:all.example", "v=spf1 include:all.example include:a.example"),
        ("V=SPF1  +INCLUDE:a.example ?all", "V=SPF1  +INCLUDE:a.example ?all"),
    ],
)
def test_a_sender_joins_the_spf_policy_that_is_there(policy, merged):
    assert merged_spf(policy, "v=spf1 include:a.example ~all") == merged


@pytest.mark.one_database
def test_a_key_inside_a_value_that_nothing_reads_is_refused(siteops, constellix, add_domain):
    domain = add_domain()
    slips = [
        ("A", [{"value": "192.0.2.1", "enable": False}], "Did you mean enabled?"),
        ("MX", [{"server": "mx.example.net", "priority": 5, "ttl": 60}], "ttl is not a known field"),
        ("HTTP", {"url": "https://example.net", "redirectType": "302"}, "always permanent"),
    ]
    for kind, value, said in slips:
        refusal = siteops.admin.post(f"{domain.dns}/records", {"type": kind, "name": "a", "value": value}, expect=400)
        assert said in refusal["message"]
    assert domain.records() == []
