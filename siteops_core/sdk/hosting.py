"""Hosting providers: where sites run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from siteops_core.sdk.drivers import Driver, ability


@dataclass(frozen=True, kw_only=True)
class RemoteSite:
    """A site as its host lists it. `name` is the one that it was created with, or else its domain."""

    id: str
    """Unique among all of the vendor's customers, since a site with a known id is not imported again."""
    name: str
    status: str = ""
    extra: Mapping[str, str | int] = field(default_factory=dict)
    """More to show in the list of remote sites. It must hold no secret."""


@dataclass(frozen=True, kw_only=True)
class Login:
    """How to reach an environment over SSH. Leave empty what the vendor does not tell."""

    address: str
    port: int = 22
    username: str
    password: str = field(default="", repr=False)
    home_directory: str = ""


@dataclass(frozen=True, kw_only=True)
class RemoteEnvironment:
    site_id: str
    id: str
    name: str
    """`Production`, `Staging` or another, whatever the vendor calls the first two."""
    home_url: str = ""


@dataclass(frozen=True, kw_only=True)
class SiteOrder:
    name: str
    domain: str = ""
    region: str = ""
    admin_email: str
    admin_password: str = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class VerificationRecord:
    name: str
    """Fully qualified, with no dot at the end."""
    type: str
    value: str


@dataclass(frozen=True, kw_only=True)
class Hostname:
    id: str
    name: str
    is_primary: bool = False
    pending: Sequence[VerificationRecord] = ()
    """The DNS records that the host still waits to see."""


class Stage(StrEnum):
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    UNKNOWN = "unknown"
    """The vendor does not know the operation, or not yet."""


@dataclass(frozen=True)
class Progress:
    stage: Stage
    message: str = ""


class Hosting(Driver):
    """Where sites run. A method that starts slow work returns the vendor's id for `progress`, or None if it is done.

    SiteOps calls such a method once. Raise `OutcomeUnknown`, as `http` does, if you cannot tell whether it took effect.
    """

    kind = "hosting"

    @ability
    def sites(self) -> Sequence[RemoteSite]:
        """Every site of the connection. Raise an error sooner than return a part of them."""
        raise NotImplementedError

    @ability
    def environments(self, site_id: str) -> Sequence[RemoteEnvironment]:
        """The site's environments, of which one is named `Production`."""
        raise NotImplementedError

    @ability
    def login(self, environment: RemoteEnvironment) -> Login:
        """Connection details. With `sites` and `environments`, this lets users import and remote-sync."""
        raise NotImplementedError

    @classmethod
    def other_folders(cls, home_directory: str) -> Sequence[str]:
        """Where else a login may see that folder, as from inside a jail. They are tried if it is not there."""
        return ()

    @ability
    def progress(self, operation_id: str) -> Progress:
        """How far an operation has come."""
        raise NotImplementedError

    @ability
    def create_site(self, order: SiteOrder) -> str | None:
        """Start a new WordPress site, which `sites` will list under the order's name."""
        raise NotImplementedError

    @ability
    def clone_site(self, order: SiteOrder, source: RemoteEnvironment) -> str | None:
        """Start a new site as a copy of an environment on the same connection."""
        raise NotImplementedError

    @ability
    def setup_steps(self) -> Sequence[str]:
        """Names of the steps that a new site needs at the vendor. Each goes to `set_up` in turn."""
        raise NotImplementedError

    @ability
    def set_up(self, step: str, environment: RemoteEnvironment) -> str | None:
        """Start one of `setup_steps`. It must do no harm if repeated."""
        raise NotImplementedError

    @ability
    def invite(self, site_id: str, emails: Sequence[str]) -> None:
        """Let people manage the site in the vendor's own panel. It must do no harm if repeated."""
        raise NotImplementedError

    @ability
    def create_staging(self, production: RemoteEnvironment) -> str | None:
        """Start a `Staging` environment as a copy of production."""
        raise NotImplementedError

    @ability
    def back_up(self, environment: RemoteEnvironment, label: str) -> str | None:
        """Start a backup at the vendor. SiteOps takes one of the target before each push."""
        raise NotImplementedError

    @ability
    def push(self, source: RemoteEnvironment, target: RemoteEnvironment) -> str | None:
        """Start to replace the target's files and database with the source's, rewriting its address."""
        raise NotImplementedError

    @ability
    def purge_cache(self, environment: RemoteEnvironment) -> str | None:
        """Start to empty the vendor's own page cache. SiteOps asks for this after it has changed a site."""
        raise NotImplementedError

    @ability
    def hostnames(self, environment: RemoteEnvironment) -> Sequence[Hostname]:
        """The names that the environment answers to, without wildcards, each checked anew."""
        raise NotImplementedError

    @ability
    def add_hostname(self, environment: RemoteEnvironment, name: str, *, wildcard: bool) -> str | None:
        """Start to serve another name."""
        raise NotImplementedError

    @ability
    def remove_hostnames(self, environment: RemoteEnvironment, ids: Sequence[str]) -> str | None:
        """Stop serving these names."""
        raise NotImplementedError

    @ability
    def set_primary_hostname(self, environment: RemoteEnvironment, id: str, *, replace_urls: bool) -> str | None:
        """Make a name the site's address, and perhaps rewrite the old one in its database."""
        raise NotImplementedError

    @ability
    def database_tool(self, environment: RemoteEnvironment) -> str:
        """A link that signs its holder in to phpMyAdmin or the like."""
        raise NotImplementedError
