import pytest

from tests.harness.browsers import PASSWORD, Browser, link_in

HOME, ABROAD = "100.1.1.1", "200.1.1.1"
"""Only ever claimed as a client's address. Documentation ranges would count as private."""


def encoded(value):
    if isinstance(value, dict):
        return bytes([7 << 5 | len(value)]) + b"".join(encoded(key) + encoded(each) for key, each in value.items())
    if isinstance(value, list):
        return bytes([len(value), 4]) + b"".join(map(encoded, value))
    if isinstance(value, str):
        return bytes([2 << 5 | len(value)]) + value.encode()
    return value if isinstance(value, bytes) else bytes([6 << 5 | 4]) + value.to_bytes(4)


def write_database(path, lower_half, upper_half):
    """A MaxMind database with one node, which splits the IPv4 addresses in two."""
    first, second = encoded(lower_half), encoded(upper_half)
    short = {"record_size": 24, "ip_version": 4, "binary_format_major_version": 2, "binary_format_minor_version": 0}
    metadata = {name: bytes([5 << 5 | 1, value]) for name, value in short.items()} | {
        "node_count": 1,
        "database_type": "Test",
        "languages": ["en"],
        "description": {"en": "Test"},
        "build_epoch": bytes([1, 2, 1]),
    }
    tree = (17).to_bytes(3) + (17 + len(first)).to_bytes(3) + bytes(16)
    path.write_bytes(tree + first + second + b"\xab\xcd\xefMaxMind.com" + encoded(metadata))
    return str(path)


@pytest.fixture(autouse=True)
def databases(siteops, tmp_path):
    def place(code, country, region):
        return {"country": {"iso_code": code, "names": {"en": country}}, "subdivisions": [{"names": {"en": region}}]}

    cities = write_database(tmp_path / "city.mmdb", place("NO", "Norway", "Oslo"), place("PE", "Peru", "Lima"))
    networks = write_database(tmp_path / "asn.mmdb", *({"autonomous_system_number": each} for each in (64500, 64501)))
    siteops.configure(location_databases=[cities, networks])
    siteops.admin.put("/me/profile", {"new_password": PASSWORD})


def test_a_new_location_is_confirmed_by_the_newest_mail_once(siteops):
    browser = Browser(siteops, HOME)
    assert [browser.sign_in("admin")["next"] for _ in range(2)] == ["mail", "mail"]
    assert not browser.app.cookies
    _, older, newer = siteops.mail()

    assert "Oslo, Norway" in newer.get_body(["plain"]).get_content()
    assert browser.open(link_in(older), expect=302).location.endswith("?verify=invalid")
    assert "data-has-session" in browser.open(browser.open(link_in(newer), expect=302).location)
    assert browser.open(link_in(newer), expect=302).location.endswith("?verify=invalid")

    assert browser.sign_in("admin")["nonce"]
    [session] = browser.get("/sessions")["sessions"]
    assert (session["country"], session["region"], session["asn"], session["is_local"]) == ("NO", "Oslo", 64500, False)
    assert Browser(siteops, ABROAD).sign_in("admin")["next"] == "mail"
    assert Browser(siteops, "10.0.0.5").sign_in("admin")["nonce"]


def test_an_expired_link_says_so(siteops, clock):
    (browser := Browser(siteops, HOME)).sign_in("admin")
    clock(minutes=31)

    page = browser.open(browser.open(link_in(siteops.mail()[-1]), expect=302).location)

    assert "has expired" in page and not browser.app.cookies


@pytest.mark.one_database
def test_a_broken_database_skips_the_check_and_the_doctor_says_so(siteops, tmp_path):
    (tmp_path / "asn.mmdb").write_bytes(b"not a database")

    assert Browser(siteops, HOME).sign_in("admin")["nonce"]
    assert "SITEOPS_LOCATION_DATABASES" in siteops.cli("doctor", expect=1).output
