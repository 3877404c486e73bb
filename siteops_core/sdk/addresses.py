"""The address rule: a host that a user or a site names must be public, unless the operator allows it."""

import socket
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# Azure's platform endpoint, and two ranges that some Python versions call global.
_NEVER_PUBLIC = (ip_network("168.63.129.16/32"), ip_network("192.0.0.0/24"), ip_network("2002::/16"))


class AddressRefused(ValueError):
    """The host is not on the public internet, and the operator has not allowed it."""

    def __init__(self, host: str) -> None:
        super().__init__(f"{host} is not a public address. To reach it, list it in SITEOPS_ALLOW_PRIVATE_HOSTS.")
        self.host = host


def resolve_public(host: str, port: int, allowed: Iterable[str] = ()) -> list[str]:
    """Look a host up and return its addresses. Connect to one of these: a second lookup may answer differently.

    `allowed` holds host names, addresses and CIDR ranges. Raises `AddressRefused` if any address is neither public
    nor allowed, and `socket.gaierror` if the name does not resolve.
    """
    host = host.strip().removeprefix("[").removesuffix("]")
    entries = {_normal(entry) for entry in allowed}
    addresses = _look_up(host, port)
    if _normal(host) not in entries:
        networks = _networks(entries)
        # Judging what the resolver answers, not the text, covers spellings such as 0x7f.1 and 2130706433.
        for address in map(_unmapped, addresses):
            if not _is_public(address) and not any(address in network for network in networks):
                raise AddressRefused(host)
    return addresses


def _look_up(host: str, port: int) -> list[str]:
    if host and "\0" not in host:
        with suppress(UnicodeError):
            answers = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
            return list(dict.fromkeys(str(answer[4][0]) for answer in answers))
    raise socket.gaierror(socket.EAI_NONAME, "Not a valid host name")


def _normal(name: str) -> str:
    return name.strip().strip("[]").removesuffix(".").lower()


def _networks(entries: Iterable[str]) -> list[IPv4Network | IPv6Network]:
    networks = []
    for entry in entries:
        with suppress(ValueError):
            networks.append(ip_network(entry, strict=False))
    return networks


def _unmapped(text: str) -> IPv4Address | IPv6Address:
    address = ip_address(text)
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if address in _NAT64:
        address = IPv4Address(address.packed[-4:])
    if isinstance(address, IPv6Address) and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in net for net in _NEVER_PUBLIC)
