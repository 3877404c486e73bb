import base64
import random

import dns.rdata
import dns.zone
import pytest

from tests.domains.record_samples import SAMPLES
from tests.lab.processes import find_program, run

pytestmark = pytest.mark.one_database


def made_up(chance):
    """A value of each of the types whose spellings differ most."""
    number, digest = chance.randrange(1, 65536), chance.randbytes(32).hex(" ", chance.choice([4, 32]))
    key, host = base64.b64encode(chance.randbytes(chance.randrange(40, 300))).decode(), f"h{number}.example.net."
    text = "".join(chance.choices([*"ab ;()=", '\\"', "\\\\"], k=chance.randrange(1, 12)))
    ech = base64.b64encode(b"\0\x0c\xfe\x0e\0\x08" + chance.randbytes(8)).decode()
    parameters = ['alpn="h2"', f"port={number}", 'ipv4hint="192.0.2.1"', f'ech="{ech}"', "ipv6hint=2001:DB8:0::1"]
    binding = " ".join(chance.sample([*parameters, 'key700="a b"', 'key7="/q{?dns}"'], chance.randrange(5)))
    return {
        "CERT": f"{chance.choice(['PGP', '1', '253'])} {number} {chance.choice(['0', '8', 'ED25519'])} {key}",
        "DS": f"{number} 13 2 ( {digest.upper()} )",
        "HINFO": f'"{text}" other',
        "HTTPS": f"{number} {chance.choice(['.', host, 'near'])} {binding}",
        "LOC": f"{number % 90} {number % 60} 1.5 S {number % 180} 0 0 W {number}m {chance.choice(['', '20m 3m 4m'])}",
        "NAPTR": f'{number} 1 "S" "SIP+D2U" "" {host}',
        "PTR": host,
        "SSHFP": f"4 2 {digest}",
        "SVCB": f"0 {host}",
        "TLSA": f"3 1 1 {digest}",
        "TYPE65280": f"\\# 32 {digest}",
        "URI": f'{number} 1 "https://example.net/{number}?a=b;c"',
    }


def contents(text):
    zone = dns.zone.from_text(text, "example.com.", relativize=False, check_origin=False)
    return {(str(name), each) for name, _, each in zone.iterate_rdatas() if each.rdtype.name not in ("SOA", "NS")}


@pytest.mark.parametrize("vendor", ["powerdns", "constellix", "cloudflare"])
def test_every_type_that_the_vendor_holds_makes_the_round_trip(siteops, lab, add_domain, vendor, request, tmp_path):
    server, domain, chance = request.getfixturevalue(vendor), add_domain(), random.Random(5)
    lines = {
        ("@" if kind in ("DNSKEY", "CDS", "CDNSKEY") else f"{kind.lower()}-{round}", kind): value
        for round, values in enumerate([SAMPLES, *(made_up(chance) for _ in range(25))])
        for kind, value in values.items()
    }

    report = domain.load("\n".join(f"{name} 600 IN {kind} {value}" for (name, kind), value in lines.items()))

    held = {each["type"] for each in report["records"] if each["change"] == "create"}
    assert len(held) == {"powerdns": len(SAMPLES) + 1, "constellix": 5, "cloudflare": 13}[vendor]
    meant = contents(
        "".join(f"{name} 600 IN {kind} {value}\n" for (name, kind), value in lines.items() if kind in held)
    )
    exported = domain.export()
    assert contents(exported) == meant
    assert {each["change"] for each in domain.load(exported)["records"]} == {"none"}
    # BIND asks that CDS and CDNSKEY match a key that signs the zone.
    (tmp_path / "zone").write_text("".join(line for line in exported.splitlines(True) if " IN CD" not in line))
    checker = find_program("named-checkzone", "bind9-utils")
    printed = run(checker, "-q", "-i", "none", "-D", "example.com", tmp_path / "zone").decode()
    assert contents(printed) == {each for each in meant if each[1].rdtype.name not in ("CDS", "CDNSKEY")}
    if vendor == "powerdns":
        for name, value in meant:
            kind = value.rdtype.name
            assert [dns.rdata.from_text("IN", kind, each) for each in server.dig(name, kind)] == [value]


def test_the_other_types_are_written_one_by_one_too(siteops, powerdns, add_domain):
    domain = add_domain()

    record = domain.add("https", "@", "1 cdn.example.net alpn=h2")
    domain.load("old TYPE1 \\# 4 C0000201")

    assert powerdns.dig("example.com", "HTTPS") == ['1 cdn.example.net. alpn="h2"']
    assert (domain.records()[1], powerdns.dig("old.example.com", "A")) == (record, ["192.0.2.1"])
    for kind, value in (("TLSA", "3 1 1 nothex"), ("TLSA", "3 1 1 aa\n3 1 1 bb"), ("SOA", "x"), ("ANY", "x")):
        domain.add(kind, "a", value, expect=400)
