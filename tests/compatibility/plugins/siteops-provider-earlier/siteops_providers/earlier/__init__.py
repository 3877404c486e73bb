# As `siteops providers new` wrote it at schema 0012, with the hooks of that release added. Do not bring it up to date.
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from siteops_core import sdk


class _Credentials(sdk.Values):
    api_key: SecretStr
    """The key from the vendor's account settings."""


class Earlier(sdk.Hosting):
    """The earlier hosting provider."""

    slug = "earlier"
    base_url = "https://api.example.invalid/v1"
    Credentials = _Credentials
    credentials: _Credentials

    def headers(self) -> Mapping[str, str]:
        return {"Authorization": f"Bearer {self.credentials.api_key.get_secret_value()}"}

    def verify(self) -> None:
        self.http.get("/account").read(dict[str, Any])


@sdk.hookimpl
def siteops_drivers() -> list[type[sdk.Driver]]:
    return [Earlier]


@sdk.hookimpl
def siteops_operations():
    return [sdk.SiteOperation(name="echo", run=lambda connection, fields: connection.run("echo old").stdout.decode())]


@sdk.hookimpl
def siteops_recurring_tasks():
    return [sdk.PeriodicTask(name="tick", every=timedelta(days=1), run=lambda: Path("earlier-tick").touch())]


@sdk.hookimpl
def siteops_activity(entry):
    Path(f"earlier-{entry.action}").touch()
