"""What every DNS driver must do."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import pytest

from siteops_core.sdk.dns import Dns, RecordChange, RecordSet
from siteops_core.sdk.errors import NotSupported
from siteops_core.sdk.testing.driver import DriverContract, needs

NAME = "contract.example"


def _set(name: str, kind: str, *values: str) -> RecordSet:
    return RecordSet(name=name, type=kind, ttl=600, values=frozenset(values))


SAMPLES = [
    _set("*.shop", "A", "192.0.2.1", "192.0.2.2"),
    _set("six", "AAAA", "2001:db8::1"),
    _set("", "ANAME", "front.example.net."),
    _set("", "CAA", '0 issue "ca.example.net; policy=ev"', '128 iodef "mailto:owner@example.net"'),
    _set("www", "CNAME", f"{NAME}."),
    _set("old", "HTTP", "https://example.net/?from=old"),
    _set("", "MX", "5 mx1.example.net.", "10 mx2.example.net."),
    _set("silent", "MX", "0 ."),
    _set("branch", "NS", "ns1.example.org.", "ns2.example.org."),
    _set("", "SPF", "v=spf1 -all"),
    _set("_sip._tcp", "SRV", "0 5 5060 sip.example.net."),
    _set("", "TXT", 'say "é"; back\\slash', '"quoted"', "v=DKIM1; k=rsa; p=" + "Ab+/" * 98, "x" + "é" * 200),
    _set("", "HTTPS", '1 . alpn="h2,h3" port="8443"'),
    _set("_25._tcp", "TLSA", "3 1 1 " + "0a" * 32),
    _set("sip", "NAPTR", '100 10 "S" "SIP+D2U" "" _sip._udp.example.net.'),
    _set("7", "PTR", "host.example.net."),
]


class DnsContract(DriverContract):
    """`driver` starts with no zone named `contract.example`."""

    def reads(self) -> Mapping[str, Callable[[Any], object]]:
        return {
            **super().reads(),
            "find_zone": lambda driver: driver.find_zone(NAME),
            "read_zone": lambda driver: driver.read_zone("1"),
        }

    @pytest.fixture
    def zone_id(self, driver: Dns) -> Iterator[str]:
        needs(driver, "find_zone", "create_zone", "read_zone", "delete_zone", "apply")
        yield (created := driver.create_zone(NAME))
        driver.delete_zone(created)

    def test_a_zone_is_found_by_its_exact_name_until_it_is_deleted(self, driver: Dns, zone_id: str) -> None:
        zone = driver.read_zone(zone_id)
        assert (zone.id, zone.name, list(zone.records)) == (zone_id, NAME, [])
        assert zone.nameservers
        assert [driver.find_zone(name) for name in (NAME, NAME[1:], f"a.{NAME}")] == [zone_id, None, None]
        driver.delete_zone(zone_id)
        assert driver.find_zone(NAME) is None

    @pytest.mark.parametrize("record", SAMPLES, ids=lambda each: each.type)
    def test_a_type_reads_back_as_written_or_is_reported(self, driver: Dns, zone_id: str, record: RecordSet) -> None:
        try:
            fitted = driver.fit(record)
        except NotSupported:
            assert record.type not in Dns.record_types
        else:
            assert _change(driver, zone_id, None, fitted) == {record}
            assert _change(driver, zone_id, record, None) == set()

    def test_a_change_touches_only_its_own_set(self, driver: Dns, zone_id: str) -> None:
        other, current = _set("", "TXT", "stays"), _set("www", "A", "192.0.2.1", "192.0.2.2")
        _change(driver, zone_id, None, other)
        _change(driver, zone_id, None, current)
        for after in (
            _set("www", "A", "192.0.2.2", "192.0.2.3", "192.0.2.4"),
            replace(_set("www", "A", "192.0.2.4"), ttl=120),
            _set("www", "CNAME", "example.net."),
            _set("web", "CNAME", "example.net."),
            _set("www", "A", "192.0.2.1"),
        ):
            assert _change(driver, zone_id, current, after) == {other, after}
            current = after

    def test_a_large_zone_is_written_and_read_whole(self, driver: Dns, zone_id: str) -> None:
        changes = [RecordChange(None, _set(f"host{number}", "A", "192.0.2.1", "192.0.2.2")) for number in range(120)]
        assert list(driver.apply(driver.read_zone(zone_id), changes)) == changes
        assert set(driver.read_zone(zone_id).records) == {change.after for change in changes}


def _change(driver: Dns, zone_id: str, before: RecordSet | None, after: RecordSet | None) -> set[RecordSet]:
    zone = driver.read_zone(zone_id)
    change = RecordChange(before and next(each for each in zone.records if each == before), after)
    assert list(driver.apply(zone, [change])) == [change]
    return set(driver.read_zone(zone_id).records)
