"""Usage: python -m benchmarks.zones [--records 10000]

Import zones of an eighth, a quarter, a half and all of that size through a real service into a real PowerDNS, with
SQLite on both sides. If the time is linear in the size, the time per record stays level.
"""

import argparse
import statistics
import time
from contextlib import ExitStack, closing

from tests.harness.processes import Processes
from tests.lab import Lab
from tests.lab.powerdns import PowerDnsServer

RUNS = 3
LINES = (
    "host-{number} A 192.0.2.{byte}",
    "host-{number} AAAA 2001:db8::{byte}",
    "host-{number} CNAME shops.example.net.",
    "host-{number} MX 10 mail.example.net.",
    'host-{number} TXT "v=spf1 ip4:192.0.2.{byte} -all"',
)


def zone_of(records):
    return "\n".join(LINES[number % len(LINES)].format(number=number, byte=number % 256) for number in range(records))


def time_imports(processes, powerdns, name, records):
    """The seconds that the zone takes when it is new, and when it changes nothing."""
    domain_id = processes.api("POST", "/domains", {"name": name})["domain_id"]
    body, seconds = {"domain": name, "zone": zone_of(records)}, []
    for expected in ("create", "none"):
        began = time.perf_counter()
        report = processes.api("POST", "/domains/import", body)
        seconds.append(time.perf_counter() - began)
        assert [each["change"] for each in report["records"]] == [expected] * records
    assert powerdns.dig(f"host-0.{name}", "A") == ["192.0.2.0"]
    processes.api("DELETE", f"/domains/{domain_id}")
    return seconds


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--records", type=int, default=10_000)
    most = parser.parse_args().records
    with Lab() as lab, closing(PowerDnsServer(lab.new_folder("pdns"))) as powerdns, ExitStack() as cleanup:
        folder = lab.new_folder("siteops")
        processes = Processes(f"sqlite:///{folder}/siteops.db", folder, cleanup)
        processes.settings |= {name.upper(): value for name, value in powerdns.settings.items()}
        processes.serve("--no-worker")
        for records in (most // 8, most // 4, most // 2, most):
            runs = [time_imports(processes, powerdns, f"zone-{records}-{run}.example", records) for run in range(RUNS)]
            new, again = map(statistics.median, zip(*runs, strict=True))
            each = f"{new / records * 1000:.2f} ms a record"
            print(f"{records:,} records: {new:.2f} s, {each}; unchanged {again:.2f} s (medians of {RUNS})", flush=True)


if __name__ == "__main__":
    main()
