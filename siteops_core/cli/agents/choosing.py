"""How an agent says which sites it means."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from siteops_core.cli.client.api import Api, Refused
from siteops_core.cli.client.selecting import site_ids


class Sites(BaseModel):
    """Every field that is given must hold."""

    model_config = ConfigDict(extra="forbid")

    names: list[str] | None = Field(None, min_length=1, description="Slugs, names or ids of sites.")
    labels: list[str] | None = Field(None, min_length=1)
    account_id: int | None = None
    plugins: list[str] | None = Field(None, min_length=1, description="Installed plugins, as slug or slug@version.")
    themes: list[str] | None = Field(None, min_length=1, description="Installed themes, as slug or slug@version.")
    core: list[str] | None = Field(None, min_length=1, description="WordPress versions, such as 6.8.1 or 6.8.x.")
    php: list[str] | None = Field(None, min_length=1, description="PHP versions, such as 7.4.")
    environment: str | None = Field(None, description="Production (the default), Staging or All.")

    def selector(self, api: Api) -> dict[str, Any]:
        fields = self.model_dump(exclude={"names"}, exclude_none=True)
        return fields | ({"site_ids": site_ids(api, self.names)} if self.names else {})


def targets_of(api: Api, sites: Sites) -> list[dict[str, Any]]:
    if targets := api.post("/targets", {"select": sites.selector(api)})["targets"]:
        return list(targets)
    raise Refused("No environment matches.")


def target_of(api: Api, site: str, environment: str) -> dict[str, Any]:
    first, *others = targets_of(api, Sites.model_validate({"names": [site], "environment": environment}))
    if others:
        raise Refused("Name one environment, such as Production.")
    return first
