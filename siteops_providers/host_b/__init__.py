import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from pydantic import AliasChoices, AliasPath, Field, SecretStr

from siteops_core.sdk import (
    CredentialsRefused,
    Driver,
    Hosting,
    Login,
    RateLimited,
    RemoteEnvironment,
    RemoteSite,
    Reply,
    Values,
    VendorRefused,
    VendorUnavailable,
    hookimpl,
    remembered,
)

MOST_PAGES = 200


class Key(Values):
    api_key: SecretStr
    """A personal access token, which needs the Developer plan."""


class _Record(Values):
    id: int


class _Site(_Record):
    url: str
    server_id: int
    system_user_id: int | None = Field(default=None, validation_alias=AliasChoices("system_user_id", "system_userid"))
    ip: str | None = Field(default=None, validation_alias=AliasPath("server", "ip"))


class _User(_Record):
    username: str
    password: SecretStr | None = None
    ssh_access: bool | None = None
    sites: list[_Record] = []


class _Server(Values):
    ip: str = Field(validation_alias=AliasChoices(AliasPath("data", "ip"), "ip"))


class _Paging(Values):
    last_page: int = Field(default=1, validation_alias=AliasChoices(AliasPath("meta", "last_page"), "last_page"))
    total: int = Field(default=0, validation_alias=AliasChoices(AliasPath("meta", "total"), "total"))


Item = TypeVar("Item", bound=_Record)


class HostB(Hosting):
    """GridPane."""

    slug = "host_b"
    base_url = "https://my.gridpane.com/oauth/api/v1"
    Credentials = Key
    credentials: Key

    def headers(self) -> Mapping[str, str]:
        return {"Authorization": f"Bearer {self.credentials.api_key.get_secret_value()}"}

    def verify(self) -> None:
        self._get("/user").read(dict[str, Any])

    def sites(self) -> Sequence[RemoteSite]:
        return [
            RemoteSite(
                id=str(each.id),
                name=each.url,
                status="active",
                extra={"server_ip": each.ip or "", "system_user_id": each.system_user_id or 0},
            )
            for each in self._sites.values()
        ]

    def environments(self, site_id: str) -> Sequence[RemoteEnvironment]:
        home_url = f"https://{self._site(site_id).url}"
        return [RemoteEnvironment(site_id=site_id, id=site_id, name="Production", home_url=home_url)]

    def login(self, environment: RemoteEnvironment) -> Login:
        site = self._site(environment.site_id)
        owners = (each for each in self._users.values() if site.id in (own.id for own in each.sites))
        if (user := self._users.get(str(site.system_user_id)) or next(owners, None)) is None:
            raise VendorUnavailable(f"It lists no system user for {site.url}.", provider=self.slug)
        if user.ssh_access is False:
            reason = f"The system user {user.username} of {site.url} has SFTP only. Turn on its SSH access in GridPane."
            raise VendorRefused(reason, provider=self.slug)
        return Login(
            address=site.ip or self._get(f"/server/{site.server_id}").read(_Server).ip,
            username=user.username.strip(),
            password=user.password.get_secret_value().strip() if user.password else "",
            home_directory=f"/var/www/{site.url}/htdocs",
        )

    @classmethod
    def other_folders(cls, home_directory: str) -> Sequence[str]:
        """A system user's jail shows the site in its home, and not under /var/www."""
        found = re.fullmatch(r"(?:/var/www|sites)/([^/]+/htdocs)/?", home_directory)
        return [each for each in (f"/var/www/{found[1]}", f"sites/{found[1]}") if each != found[0]] if found else ()

    @remembered
    def _sites(self) -> dict[str, _Site]:
        """An endpoint allows about twelve calls a minute, so everything comes from two lists."""
        return self._all("/site", list[_Site])

    @remembered
    def _users(self) -> dict[str, _User]:
        return self._all("/system-user", list[_User])

    def _site(self, site_id: str) -> _Site:
        if site_id not in self._sites:
            raise VendorRefused(f"It lists no site {site_id}.", provider=self.slug, status=404)
        return self._sites[site_id]

    def _all(self, path: str, shape: type[list[Item]]) -> dict[str, Item]:
        found: dict[str, Item] = {}
        for page in range(1, MOST_PAGES):
            reply = self._get(path, page=page, per_page=200)
            before, paging = len(found), reply.read(_Paging)
            found |= {str(each.id): each for each in reply.read(shape, "data")}
            if len(found) == before and paging.last_page > 1:
                break
            if page >= paging.last_page:
                if len(found) < paging.total:
                    break
                return found
        raise VendorUnavailable(f"Its list broke off after {len(found)} entries. Try again.", provider=self.slug)

    def _get(self, path: str, **params: int) -> Reply:
        """A bad token is sent to the login page, and a quick retry after a 429 prolongs the block."""
        reply = self.http.get(path, params=params, accept=(302, 429))
        if reply.status == 302:
            raise CredentialsRefused("The API key was refused.", provider=self.slug)
        if reply.status == 429:
            wait = reply.headers.get("Retry-After-Endpoint") or reply.headers.get("Retry-After", "")
            seconds = int(wait) if wait.isdecimal() else 60
            raise RateLimited(f"Too many calls; try again in {seconds} s.", provider=self.slug, retry_after=seconds)
        return reply


@hookimpl
def siteops_drivers() -> list[type[Driver]]:
    return [HostB]
