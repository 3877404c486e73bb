import base64
from contextlib import closing

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from tests.fakes.server import Answer
from tests.lab.powerdns import PowerDnsServer
from tests.lab.processes import find_program, run

pytestmark = pytest.mark.one_database
ZONE = """$ORIGIN example.com.
$TTL 1h
@ IN SOA ns.old.example. hostmaster ( 1 7200 900
    1209600 300 )
  IN NS ns.old.example.
  IN MX 10 mail
  IN TXT "v=spf1 mx -all"
  IN TXT "a \\"quote\\"; a \\\\ and é"
  IN CAA 0 issue "ca.example.net"
mail 300 IN A 192.0.2.25
     300 IN AAAA 2001:db8:0::25
*.shop CNAME shops.example.net.
branch NS ns.example.org.
_sip._tcp SRV 0 5 5060 mail
front ALIAS front.example.net.
old URL https://example.net/new?a=b
"""


def changes(report):
    return {(each["name"], each["type"]): each["change"] for each in report["records"]}


def test_an_imported_zone_answers_real_queries(siteops, powerdns, add_domain):
    public = rsa.generate_private_key(65537, 2048).public_key()
    key = base64.b64encode(public.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)).decode()
    zone, domain = f'{ZONE}s1._domainkey TXT "v=DKIM1; k=rsa; p={key}"\n', add_domain()
    domain.add("A", "kept", "192.0.2.9")
    domain.add("A", "mail", "192.0.2.1")

    planned = domain.load(zone, dry_run=True, replace=True)
    assert powerdns.dig("mail.example.com", "A") == ["192.0.2.1"]
    report = domain.load(zone, replace=True)

    assert report == planned
    assert {key: change for key, change in changes(report).items() if change != "create"} == {
        ("mail", "A"): "update",
        ("front", "ANAME"): "unsupported",
        ("old", "HTTP"): "unsupported",
    }
    assert "Line 15" in report["warnings"][0] and "expand-alias" in report["warnings"][0]
    assert powerdns.dig("s1._domainkey.example.com", "TXT") == [f"v=DKIM1; k=rsa; p={key}"]
    assert powerdns.dig("example.com", "TXT") == ['a "quote"; a \\ and é', "v=spf1 mx -all"]
    assert powerdns.dig("example.com", "MX") == ["10 mail.example.com."]
    assert powerdns.dig("example.com", "NS") == ["ns1.example.net.", "ns2.example.net."]
    assert powerdns.dig("any.shop.example.com", "CNAME") == ["shops.example.net."]
    assert powerdns.dig("mail.example.com", "A") + powerdns.dig("kept.example.com", "A") == ["192.0.2.25", "192.0.2.9"]
    assert len(siteops.activity("entity_type=dns_record")) == 2 + len(report["records"]) - 2


@pytest.mark.parametrize("vendor", ["powerdns", "constellix", "cloudflare"])
def test_an_export_loads_in_bind_and_imports_as_no_change(siteops, lab, add_domain, vendor, request, tmp_path):
    request.getfixturevalue(vendor)
    domain = add_domain()
    domain.load(f'{ZONE}long TXT "{"é" * 300}"\n@ 172800 ALIAS a.example.net.\n')
    domain.add("TXT", "odd", '"\\"quoted\\""', ttl=1)
    records, rows = domain.records(), siteops.activity()

    (tmp_path / "zone").write_text(text := domain.export())
    report = domain.load(text)

    assert b"OK" in run(find_program("named-checkzone", "bind9-utils"), "-i", "local", "example.com", tmp_path / "zone")
    assert (list(changes(report).values()), report["warnings"]) == (["none"] * len(records), [])
    [request] = [each for each in siteops.activity() if each not in rows]
    assert (domain.records(), request["entity_type"] in ("dns_record", "dns_zone")) == (records, False)


def test_a_server_that_expands_aliases_gets_aname_records(siteops, lab, add_domain):
    with closing(PowerDnsServer(lab.new_folder("pdns"), expand_alias=True)) as server:
        siteops.configure(**server.settings)
        add_domain().load("@ CNAME front\nfront A 192.0.2.7")
        assert server.dig("example.com", "A") == ["192.0.2.7"]


def test_one_bad_line_changes_nothing(powerdns, add_domain):
    domain = add_domain()
    existing = domain.add("A", "www", "192.0.2.1")

    refusal = domain.load("a A 192.0.2.2\nwww CNAME example.net.", expect=400)

    assert (refusal["code"], refusal["line"], domain.records()) == ("invalid_zone", 2, [existing])


def test_the_files_origin_is_checked_for_access(siteops, powerdns, add_domain):
    site, foreign = siteops.add_site(), add_domain()
    own = add_domain("example.org", siteops.user(account=site.account_id), site_id=site.site_id)

    own.load(ZONE, expect=403)

    assert own.records() == foreign.records() == []
    assert foreign.load("$ORIGIN unknown.example.\na A 192.0.2.1", expect=404)["code"] == "no_zone"


def test_an_import_that_stops_halfway_says_so_and_can_be_run_again(siteops, constellix, add_domain):
    domain, zone = add_domain(), "a A 192.0.2.1\nb A 192.0.2.2\nc A 192.0.2.3"
    limited = Answer(429, {"message": "Too many requests"}, {"X-RateLimit-Reset": "90"})
    constellix.fault = lambda call: b"192.0.2.3" in call.body and limited

    assert "after 2 of 3 changes" in domain.load(zone, expect=503)["message"]
    assert len(siteops.activity("entity_type=dns_record")) == 2
    constellix.fault = lambda call: None
    assert list(changes(domain.load(zone)).values()) == ["none", "none", "create"]


def test_an_import_removes_only_what_was_chosen_and_applies_only_what_was_shown(siteops, powerdns, add_domain):
    domain, zone = add_domain(), '@ TXT "proof=2"\nwww CNAME new.example.net.\n_dmarc TXT "v=DMARC1; p=reject"'
    domain.load('@ TXT "MS=ms12345"\nwww CNAME old.example.net.\n_dmarc TXT "v=DMARC1; p=none"')

    shown = domain.load(zone, dry_run=True)
    texts, _, www = shown["records"]
    assert (texts["added"], texts["kept"], texts["removed"]) == (["proof=2"], ["MS=ms12345"], [])
    assert list(changes(shown).values()) == ["update", "conflict", "conflict"]
    assert domain.load(zone, expect=409)["errors"] == ["_dmarc TXT", "www CNAME"]

    chosen = domain.load(zone, dry_run=True, replace=[www["id"]])
    assert chosen["records"][2]["removed"] == ["old.example.net."]
    domain.load(zone, replace=[www["id"]], plan=chosen["plan"])
    assert powerdns.dig("example.com", "TXT") == ["MS=ms12345", "proof=2"]
    assert powerdns.dig("www.example.com", "CNAME") == ["new.example.net."]
    assert powerdns.dig("_dmarc.example.com", "TXT") == ["v=DMARC1; p=none"]

    plan = domain.load(zone, dry_run=True, replace=True)["plan"]
    domain.load('@ TXT "added meanwhile"')
    assert domain.load(zone, replace=True, plan=plan, expect=409)["code"] == "plan_changed"
    assert len(powerdns.dig("example.com", "TXT")) == 3


def test_a_file_for_another_domain_can_be_refused(powerdns, add_domain):
    other = add_domain()
    assert "is for example.com" in add_domain("example.org").load(ZONE, only_domain=True, expect=400)["message"]
    assert other.records() == []
