from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import SecretStr

from siteops_core import sdk

MOST_PAGES = 500


class Token(sdk.Values):
    token: SecretStr
    """An API token. Read access is enough."""


class Site(sdk.Values):
    id: str
    server_id: str
    domain: str
    site_user: str
    public_folder: str = "/"
    status: str = ""


class Paging(sdk.Values):
    next: str | None
    count: int


class Server(sdk.Values):
    ip_address: str
    ssh_port: int


class Spinupwp(sdk.Hosting):
    """SpinupWP."""

    slug = "spinupwp"
    base_url = "https://api.spinupwp.app/v1"
    Credentials = Token
    credentials: Token

    def headers(self) -> Mapping[str, str]:
        return {"Authorization": f"Bearer {self.credentials.token.get_secret_value()}"}

    def verify(self) -> None:
        self.http.get("/sites").read(Paging, "pagination")

    def sites(self) -> Sequence[sdk.RemoteSite]:
        found: list[Site] = []
        for page in range(1, MOST_PAGES):
            reply = self.http.get("/sites", params={"page": page, "limit": 100})
            found += reply.read(list[Site], "data")
            if not (paging := reply.read(Paging, "pagination")).next:
                break
        if len(found) < paging.count:
            raise sdk.VendorUnavailable(f"It listed {len(found)} of {paging.count} sites.", provider=self.slug)
        return [sdk.RemoteSite(id=site.id, name=site.domain, status=site.status) for site in found]

    def environments(self, site_id: str) -> Sequence[sdk.RemoteEnvironment]:
        home_url = f"https://{self._site(site_id).domain}"
        return [sdk.RemoteEnvironment(site_id=site_id, id=site_id, name="Production", home_url=home_url)]

    def login(self, environment: sdk.RemoteEnvironment) -> sdk.Login:
        site = self._site(environment.site_id)
        server = self.http.get(f"/servers/{site.server_id}").read(Server, "data")
        home = f"/sites/{site.domain}/files{site.public_folder}".rstrip("/")
        return sdk.Login(address=server.ip_address, port=server.ssh_port, username=site.site_user, home_directory=home)

    def _site(self, site_id: str) -> Site:
        return self.http.get(f"/sites/{site_id}").read(Site, "data")


def disk_usage(connection: sdk.SiteConnection, arguments: Mapping[str, Any]) -> str:
    finished = connection.run("du -sh .")
    if finished.exit_code:
        raise sdk.SiteError(f"du failed: {finished.stderr.decode(errors='replace')}")
    return finished.stdout.decode(errors="replace")


@sdk.hookimpl
def siteops_drivers() -> list[type[sdk.Driver]]:
    return [Spinupwp]


@sdk.hookimpl
def siteops_operations() -> list[sdk.SiteOperation]:
    return [sdk.SiteOperation(name="disk-usage", run=disk_usage, changes_site=False, admin_only=False)]
