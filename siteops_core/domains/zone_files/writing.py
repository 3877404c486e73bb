"""A zone as a file that BIND loads and that our import reads back."""

import dns.exception
import dns.rdata

from siteops_core.base.clock import now
from siteops_core.domains.values import TEXT_TYPES, TYPES, in_order
from siteops_core.sdk import Zone, quote_txt

HEADER = "; Exported by SiteOps"
OUR_RECORD = ";siteops "
"""Starts a line with a type that BIND lacks."""


def zone_text(zone: Zone) -> str:
    primary = zone.nameservers[0] if zone.nameservers else zone.name
    lines = [
        HEADER,
        f"$ORIGIN {zone.name}.",
        "$TTL 3600",
        f"@ 3600 IN SOA {primary}. hostmaster.{zone.name}. {now():%Y%m%d}01 43200 3600 1209600 180",
        *(f"@ 3600 IN NS {host}." for host in zone.nameservers),
    ]
    for each in sorted(zone.records, key=lambda each: (each.name.split(".")[::-1], each.type)):
        for value in in_order(each.values | each.disabled):
            data = quote_txt(value) if each.type in (*TEXT_TYPES, "HTTP") else " ".join(value.splitlines())
            if value in each.disabled:
                prefix = "; disabled: "
            else:
                prefix = OUR_RECORD if each.type in ("ANAME", "HTTP") else _prefix(each.type, data)
            lines.append(f"{prefix}{zone.full_name(each.name)}. {each.ttl} IN {each.type} {data}")
    return "\n".join(lines) + "\n"


def _prefix(kind: str, data: str) -> str:
    try:
        if kind not in TYPES:
            dns.rdata.from_text("IN", kind, data)
    except dns.exception.DNSException:
        return "; only at the provider: "
    return ""
