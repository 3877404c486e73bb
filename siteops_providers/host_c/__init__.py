from collections.abc import Sequence
from datetime import timedelta
from typing import Any, Self

from pydantic import AliasPath, Field, SecretStr, model_validator

from siteops_core.sdk import CredentialsRefused, Driver, Hosting, RemoteEnvironment, Reply, Values, hookimpl

TOKEN_LASTS = timedelta(days=6)


class TokenOrLogin(Values):
    token: SecretStr | None = None
    """An API token. It expires after seven days, so give a login too, or instead."""
    username: str = ""
    """The account's email address, for getting new tokens."""
    password: SecretStr | None = None
    """The account's password."""

    @model_validator(mode="after")
    def _is_enough(self) -> Self:
        if bool(self.username) != bool(self.password) or not (self.token or self.username):
            raise ValueError("needs a token, or both username and password")
        return self


class _Site(Values):
    id: str
    staging_id: str | None = Field(default=None, validation_alias=AliasPath("staging", "staging_id"))


class HostC(Hosting):
    """Rocket.net."""

    slug = "host_c"
    base_url = "https://api.rocket.net/v1"
    Credentials = TokenOrLogin
    credentials: TokenOrLogin

    def verify(self) -> None:
        self._get("/account/me").read(dict[str, Any], "result")

    def environments(self, site_id: str) -> Sequence[RemoteEnvironment]:
        site = self._get(f"/sites/{site_id}").read(_Site, "result")
        ids = {"Production": site.id, "Staging": site.staging_id}
        return [RemoteEnvironment(site_id=site_id, id=each, name=name) for name, each in ids.items() if each]

    def database_tool(self, environment: RemoteEnvironment) -> str:
        return self._get(f"/sites/{environment.id}/pma/login").read(str, "result", "phpmyadmin_sign_on_url")

    def _get(self, path: str) -> Reply:
        given = self.credentials.token
        if token := self.state.get("token") or (given and given.get_secret_value()):
            reply = self.http.get(path, headers={"Authorization": f"Bearer {token}"}, accept=(401,))
            if reply.status != 401:
                return reply
        return self.http.get(path, headers={"Authorization": f"Bearer {self._new_token()}"})

    def _new_token(self) -> str:
        if not self.credentials.password:
            message = "The token was refused. It lasts seven days: replace it, or add username and password."
            raise CredentialsRefused(message, provider=self.slug)
        login = {"username": self.credentials.username, "password": self.credentials.password.get_secret_value()}
        token = self.http.post("/login", json=login, safe=True).read(str, "token")
        self.state.set("token", token, lasts=TOKEN_LASTS)
        return token


@hookimpl
def siteops_drivers() -> list[type[Driver]]:
    return [HostC]
