"""The SDK's view of the installation, and of a connection."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from sqlalchemy import func, select

from siteops_core import sdk
from siteops_core.base.caller import SYSTEM, Caller
from siteops_core.base.installation import Installation
from siteops_core.providers.state import StoredState
from siteops_core.sdk.connection import DEFAULT_TIMEOUT
from siteops_core.sites.access import reachable, reachable_environments
from siteops_core.sites.models import Environment, Site, labels_in
from siteops_core.wordpress.inventory.models import Component, Install
from siteops_core.wordpress.php import Boot, run_php


def site_value(site: Site) -> sdk.Site:
    facts = {name: getattr(site, name) for name in ("site_id", "name", "account_id", "customer_id", "provider")}
    return sdk.Site(**facts, slug=site.site, labels=tuple(labels_in(site.details.get("labels")).values()))


def environment_value(environment: Environment) -> sdk.Environment:
    return sdk.Environment(
        environment_id=environment.environment_id,
        site=site_value(environment.site),
        name=environment.environment,
        home_url=environment.home_url,
        core=environment.core,
        php=environment.php_version,
    )


@dataclass(frozen=True)
class _Store:
    installation: Installation
    owner: str
    may_write: bool

    def get(self, name: str) -> Any:
        with self.installation.reading() as ctx:
            return StoredState(ctx, self.owner, None).get(name)

    def set(self, name: str, value: Any, *, lasts: timedelta | None = None) -> None:
        if not self.may_write:
            raise RuntimeError("A GET route may not change the store.")
        with self.installation.calling_out() as ctx:
            StoredState(ctx, self.owner, None).set(name, value, lasts=lasts)


class Fleet(sdk.SiteOps):
    """Each call has a short transaction of its own, so a plugin holds none while it waits for something else."""

    def __init__(
        self, installation: Installation, plugin: str, caller: Caller = SYSTEM, may_write: bool = True
    ) -> None:
        self._installation, self._caller = installation, caller
        self._store = _Store(installation, f"plugin {plugin}", may_write)

    @property
    def store(self) -> sdk.State:
        return self._store

    def sites(self) -> list[sdk.Site]:
        wanted = select(Site).where(reachable(self._caller)).order_by(func.lower(Site.name), Site.site_id)
        with self._installation.reading() as ctx:
            return [site_value(each) for each in ctx.db.scalars(wanted)]

    def environments(self, site_id: int | None = None) -> list[sdk.Environment]:
        wanted = reachable_environments(self._caller).order_by(func.lower(Site.name), Environment.environment_id)
        with self._installation.reading() as ctx:
            found = ctx.db.scalars(wanted if site_id is None else wanted.where(Site.site_id == site_id))
            return [environment_value(each) for each in found]

    def components(self, environment_id: int) -> list[sdk.Component]:
        wanted = select(Component.type, Component.slug, Component.title, Install.version, Install.status)
        wanted = wanted.join_from(Component, Install).join(Environment).join(Site).order_by(Component.slug)
        with self._installation.reading() as ctx:
            rows = ctx.db.execute(wanted.where(Install.environment_id == environment_id, reachable(self._caller)))
            return [sdk.Component(**{**row._asdict(), "type": row.type.value}) for row in rows]


class Session(sdk.SiteSession):
    def __init__(self, connection: sdk.SiteConnection, environment: Environment) -> None:
        self._connection = connection
        self.environment = environment_value(environment)

    @property
    def php(self) -> str:
        return self._connection.php

    def stream(
        self,
        script: str,
        *,
        arguments: Sequence[str] = (),
        stdin: bytes | Iterable[bytes] = b"",
        timeout: float = DEFAULT_TIMEOUT,
    ) -> AbstractContextManager[sdk.RemoteProcess]:
        return self._connection.stream(script, arguments=arguments, stdin=stdin, timeout=timeout)

    def put(self, path: str, content: bytes | Iterable[bytes], *, mode: int = 0o644) -> None:
        self._connection.put(path, content, mode=mode)

    def get(self, path: str) -> Iterator[bytes]:
        return self._connection.get(path)

    def run_php(
        self, script: Path, arguments: Mapping[str, Any] | None = None, *, timeout: float = DEFAULT_TIMEOUT
    ) -> Any:
        return run_php(self._connection, script, arguments, boot=Boot.FULL, timeout=timeout)
