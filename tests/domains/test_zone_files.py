import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from siteops_core.domains.zone_files.reading import read_zone_file
from siteops_core.domains.zone_files.scanning import InvalidZone

SOA = "SOA ns.example.net. admin.example.net. 1 2 3 4 600"
PIECE = "k" * 255
MEANT = {
    "\ufeffWWW in 1h30m a 192.0.2.1\r\n": ["www 5400 A 192.0.2.1"],
    "a\u00a0A\u00a0192.0.2.1\rb A 192.0.2.2": ["a 3600 A 192.0.2.1", "b 3600 A 192.0.2.2"],
    "  www A 192.0.2.1\n     AAAA 2001:DB8:0::1": ["www 3600 A 192.0.2.1", "www 3600 AAAA 2001:db8::1"],
    "mx A 192.0.2.1\nns IN A 192.0.2.2\n404 A 192.0.2.3": [
        "404 3600 A 192.0.2.3",
        "mx 3600 A 192.0.2.1",
        "ns 3600 A 192.0.2.2",
    ],
    "www.example.com A 192.0.2.1\nexample.com MX 5 mail.example.com": [
        " 3600 MX 5 mail.example.com.",
        "www 3600 A 192.0.2.1",
    ],
    "www CNAME hosted.example.net": ["www 3600 CNAME hosted.example.net."],
    "www CNAME web.eu\nweb.eu A 192.0.2.1": ["web.eu 3600 A 192.0.2.1", "www 3600 CNAME web.eu.example.com."],
    "bücher CNAME Straße.example.": ["xn--bcher-kva 3600 CNAME xn--strae-oqa.example."],
    "\\052.example.com. 60 A 192.0.2.1": ["* 60 A 192.0.2.1"],
    "_sip._tcp.@ SRV 0 0 0 .": ["_sip._tcp 3600 SRV 0 0 0 ."],
    f"example.com 3600 {SOA}\nexample.com. 1 CNAME a.example.net. ; it's (odd": [" 300 ANAME a.example.net."],
    "@ 60 AWS ALIAS A cdn.example.net. Z1 false\n@ 60 AWS ALIAS AAAA cdn.example.net. Z1 false": [
        " 60 ANAME cdn.example.net."
    ],
    f"$ORIGIN .\nexample.com {SOA}\n MX 1 mx.example.org\n$ORIGIN example.com.\n$ORIGIN eu\na 60 CNAME b": [
        " 600 MX 1 mx.example.org.",
        "a.eu 60 CNAME b.eu.example.com.",
    ],
    "$origin Example.COM\n$ttl 1D\n# a note\na 60 A 192.0.2.1\nb A 192.0.2.1": [
        "a 60 A 192.0.2.1",
        "b 86400 A 192.0.2.1",
    ],
    "a 600 A 192.0.2.1\na 60 A 192.0.2.1": ["a 60 A 192.0.2.1"],
    "@ TXT v=spf1 mx -all ; by hand": [" 3600 TXT v=spf1 mx -all"],
    f'k TXT "{PIECE}" end\\;': [f"k 3600 TXT {PIECE}end;"],
    'k TXT ( "v=DKIM1\\; " ; first\n  "p=(a)" )': ["k 3600 TXT v=DKIM1; p=(a)"],
    'k TXT "\\195\\169"': ["k 3600 TXT é"],
    "@ MX 1 mx.host.co.uk\nshop.uk A 192.0.2.1": [" 3600 MX 1 mx.host.co.uk.", "shop.uk 3600 A 192.0.2.1"],
    '@ TXT "v=spf1 ip6:2001:db8::/32 a/24 " "inclu" "de:%{i}._spf.example.net ~all"': [
        " 3600 TXT v=spf1 ip6:2001:db8::/32 a/24 include:%{i}._spf.example.net ~all"
    ],
    "k TXT 12345\nl TXT two words": ["k 3600 TXT 12345", "l 3600 TXT two words"],
    "_25._tcp TLSA 3 1 0 ABCD": ["_25._tcp 3600 TLSA 3 1 0 abcd"],
}
REFUSED = {
    "$INCLUDE other.zone": "$INCLUDE",
    "$GENERATE 1-9 a$ A 192.0.2.$": "$GENERATE",
    "@ A Parked Site": "Parked",
    "@ A 192.0.2.010": "IPv4",
    "www.example.org. A 192.0.2.1": "outside",
    "www.example.org A 192.0.2.1": "outside",
    "www.other.co.uk A 192.0.2.1": "outside",
    "  spf IN A 192.0.2.1": "part of the text",
    "@ TXT 3600 v=spf1 mx -all": "part of the text",
    "@ TXT MS=ms123 3600": "part of the text",
    "@\tTXT\tMS=ms123\t1 Hour": "part of the text",
    "@\tTXT\tMS=ms123\tAutomatic": "part of the text",
    '@ TXT "v=spf1 mx ~all" "MS=ms123"': "'~allMS=ms123'",
    '@ TXT ( "v=spf1 ip4:192.0.2.1"\n "include:example.net -all" )': "192.0.2.1include",
    "www CNAME host.example.io": "unclear",
    "@ MX 10 192.0.2.1": "host name",
    "@ MX mail": "priority",
    "_dmarc TXT v=DMARC1; p=none": "semicolon",
    "_dmarc TXT v=DMARC1 ; p=none": "semicolon",
    '_dmarc TXT "v=DMARC1\\\\; p=none"': "twice",
    "@ TXT “v=spf1 -all”": "curly",
    "@ TXT 'v=spf1 -all'": "double quotes",
    '@ TXT ""v=spf1 -all""': "double quotes",
    '@ TXT "\\"v=spf1 -all\\""': "quoted twice",
    '@ TXT "v=spf1" -all': "double quotes",
    "@ TXT v=spf1 -all # mail": "double quotes",
    '@ TXT "open\nb TXT "x"': "quote is not closed",
    '@ TXT ( "open"\nb A 192.0.2.1': "bracket",
    '@ TXT "caf\\233"': "UTF-8",
    "IN A 192.0.2.1": "record's name",
    "300 IN A 192.0.2.1": "record's name",
    "a CH A 192.0.2.1": "'CH'",
    "a 99999999999 A 192.0.2.1": "TTL",
    "first CNAME example.net.": "beside",
    f"other {SOA}": "SOA",
    "Name TTL Type Value": "record type",
}


@pytest.mark.parametrize(("text", "meant"), MEANT.items(), ids=range(len(MEANT)))
def test_a_line_becomes_what_its_author_meant(text, meant):
    file = read_zone_file(text, "example.com")
    sets = [each.record for each in file.records]
    assert [f"{each.name} {each.ttl} {each.type} {value}" for each in sets for value in each.values] == meant
    assert file.domain == "example.com"


@pytest.mark.parametrize(("text", "cause"), REFUSED.items(), ids=range(len(REFUSED)))
def test_any_other_line_is_refused_by_its_number(text, cause):
    with pytest.raises(InvalidZone, match="line 3:") as refusal:
        read_zone_file(f"first A 192.0.2.1\r\n\r\n{text}", "example.com")
    assert cause in refusal.value.message


def test_a_name_under_the_zones_own_ending_is_outside_it_unless_it_is_short():
    assert read_zone_file("api.dev A 192.0.2.1", "example.dev").records[0].record.name == "api.dev"
    with pytest.raises(InvalidZone, match="outside"):
        read_zone_file("www.other.dev A 192.0.2.1", "example.dev")


def test_a_file_can_name_its_own_domain():
    for start in (
        "$ORIGIN example.org.",
        f"example.org {SOA}",
        f"$ORIGIN org.\nexample {SOA}",
        "; Domain: example.org",
    ):
        assert read_zone_file(f"{start}\na.example.org. A 192.0.2.1", None).domain == "example.org"
    with pytest.raises(InvalidZone, match="which domain"):
        read_zone_file("a A 192.0.2.1", None)


WORDS = [*'@ a . * " ( ) ; \\ 1 é ² IN A MX TXT CAA SOA ALIAS URL DS LOC $TTL $ORIGIN http://[ a.com'.split(), "", "\n"]  # noqa: SIM905


@settings(max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(WORDS), max_size=8))
def test_nonsense_is_read_or_refused_and_never_crashes(words):
    try:
        assert read_zone_file("a " + " ".join(words), "example.com").domain
    except InvalidZone as refusal:
        assert "line" in refusal.message
