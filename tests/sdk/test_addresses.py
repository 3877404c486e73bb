import socket

import pytest

from siteops_core.sdk.addresses import AddressRefused, resolve_public


@pytest.fixture
def names(monkeypatch):
    """The only answers there are: nothing here is looked up or contacted."""
    table = {}

    def look_up(host, port, **_):
        if host not in table:
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        return [(0, 0, 0, "", (address, port)) for address in table[host]]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return table


def test_a_public_host_gives_each_address_once(names):
    names["shop.test"] = ["93.184.216.34", "93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]
    assert resolve_public("shop.test", 443) == ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]


@pytest.mark.parametrize(
    "address",
    [
        *["127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "224.0.0.1"],
        *["192.0.0.200", "::1", "::", "fe80::1%eth0", "fd00::1", "fec0::1", "ff02::1", "::ffff:127.0.0.1"],
        *["::ffff:100.64.0.1", "::10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"],
    ],
)
def test_one_private_address_among_public_ones_refuses_the_host(names, address):
    names["shop.test"] = ["93.184.216.34", address]
    with pytest.raises(AddressRefused, match=r"shop\.test is not a public address.*ALLOW_PRIVATE_HOSTS"):
        resolve_public("shop.test", 443)


@pytest.mark.parametrize("spelling", ["2130706433", "0x7f.1", "0177.0.0.1", "127.1"])
def test_a_numeric_spelling_is_judged_by_the_address_it_means(names, spelling):
    names[spelling] = ["127.0.0.1"]
    with pytest.raises(AddressRefused):
        resolve_public(spelling, 80)


@pytest.mark.parametrize("entry", ["Intranet.Test.", " 10.1.2.3", "10.0.0.0/8"])
@pytest.mark.parametrize("address", ["10.1.2.3", "::ffff:10.1.2.3"])
def test_the_operator_allows_a_name_an_address_or_a_range(names, entry, address):
    names["intranet.test"] = [address]
    assert resolve_public("intranet.test", 22, ["other.test", entry]) == [address]


@pytest.mark.parametrize("entry", ["test", "net.test", "10.1.2.30", "10.2.0.0/16", "::/0", ""])
def test_allowing_something_else_does_not_help(names, entry):
    names["intranet.test"] = ["10.1.2.3"]
    with pytest.raises(AddressRefused):
        resolve_public("intranet.test", 22, [entry])


@pytest.mark.parametrize("host", ["missing.test", "", "shop.test\0"])
def test_a_name_that_does_not_resolve_is_a_lookup_error(names, host):
    with pytest.raises(socket.gaierror):
        resolve_public(host, 22)
