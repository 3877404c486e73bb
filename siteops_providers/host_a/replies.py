"""The parts of Kinsta's replies that the driver reads."""

from pydantic import Field

from siteops_core.sdk import Values


class Site(Values):
    id: str
    name: str
    display_name: str
    status: str = ""


class Domain(Values):
    id: str
    name: str


class Environment(Values):
    id: str
    name: str
    web_root: str | None = None
    primary_domain: Domain | None = Field(default=None, alias="primaryDomain")


class SshConfig(Values):
    host: str
    port: int
    user: str


class DnsRecord(Values):
    name: str
    type: str
    value: str


class Operation(Values):
    status: int
    message: str = ""
