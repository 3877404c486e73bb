"""A PowerDNS authoritative server on SQLite, with its HTTP API."""

import sqlite3
from contextlib import closing
from pathlib import Path

import dns.message
import dns.query
import requests

from tests.lab.processes import HOST, Daemon, LabError, MissingProgram, Port, find_program, wait_until

SCHEMA = Path("/usr/share/pdns-backend-sqlite3/schema/schema.sqlite3.sql")


class PowerDnsServer:
    api_key = "the-key-of-the-lab"

    def __init__(self, folder: Path, *, expand_alias: bool = False) -> None:
        program = find_program("pdns_server", "pdns-server")
        if not SCHEMA.exists():
            raise MissingProgram("PowerDNS's SQLite back end", "pdns-backend-sqlite3")
        with closing(sqlite3.connect(folder / "pdns.db")) as database:
            database.executescript("PRAGMA synchronous = OFF;" + SCHEMA.read_text())
        self._dns, self._api = Port(), Port()
        self.url = f"http://{HOST}:{self._api.number}"
        config = {
            "launch": "gsqlite3",
            "gsqlite3-database": folder / "pdns.db",
            "local-address": HOST,
            "local-port": self._dns.number,
            "socket-dir": folder,
            "api": "yes",
            "api-key": self.api_key,
            "webserver-address": HOST,
            "webserver-port": self._api.number,
            "webserver-allow-from": HOST,
            "security-poll-suffix": "",
            "disable-syslog": "yes",
            **({"expand-alias": "yes", "resolver": f"{HOST}:{self._dns.number}"} if expand_alias else {}),
        }
        (folder / "pdns.conf").write_text("".join(f"{name}={value}\n" for name, value in config.items()))
        command = [program, f"--config-dir={folder}"]
        self._daemon = Daemon(command, log=folder / "log", ready_text="ready to distribute questions")
        if not wait_until(self._api.is_open):
            raise LabError("PowerDNS's API did not start.")

    @property
    def settings(self) -> dict[str, str]:
        """What makes SiteOps use it."""
        values = {"base_url": self.url, "api_key": self.api_key, "nameservers": "ns1.example.net, ns2.example.net"}
        return {"dns_provider": "powerdns", **{f"provider_powerdns_{name}": value for name, value in values.items()}}

    @property
    def address(self) -> str:
        return f"{HOST}#{self._dns.number}"

    def publish(self, zone: str, name: str, kind: str, content: str) -> None:
        """Write a record behind SiteOps's back, making the zone if need be."""
        if f"{zone}." not in self.zones():
            self.call("POST", "zones", {"name": f"{zone}.", "kind": "Native", "nameservers": ["ns.example.org."]})
        rrset = {"name": f"{name}.", "type": kind, "ttl": 0, "changetype": "REPLACE"}
        self.call(
            "PATCH", f"zones/{zone}.", {"rrsets": [rrset | {"records": [{"content": content, "disabled": False}]}]}
        )

    def dig(self, name: str, kind: str) -> list[str]:
        """The answers to a real query. Texts are joined, as their readers join them."""
        reply = dns.query.tcp(dns.message.make_query(name, kind), HOST, port=self._dns.number, timeout=30)
        answers = [each for rrset in reply.answer if rrset.rdtype.name == kind for each in rrset]
        return sorted(b"".join(each.strings).decode() if kind == "TXT" else each.to_text() for each in answers)

    def zones(self) -> list[str]:
        return sorted(zone["id"] for zone in self.call("GET", "zones").json())

    def call(self, method: str, path: str, body: object = None) -> requests.Response:
        url = f"{self.url}/api/v1/servers/localhost/{path}"
        reply = requests.request(method, url, json=body, headers={"X-API-Key": self.api_key}, timeout=60)
        reply.raise_for_status()
        return reply

    def empty(self) -> None:
        for zone in self.zones():
            self.call("DELETE", f"zones/{zone}")

    def close(self) -> None:
        self._daemon.stop()
        self._dns.release()
        self._api.release()
