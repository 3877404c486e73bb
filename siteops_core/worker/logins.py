"""Opens connections to stored environments, and keeps their host keys."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial

from sqlalchemy import select, update

from siteops_core.base.context import Context
from siteops_core.base.installation import Installation
from siteops_core.organization.configuration.keyring import main_key
from siteops_core.organization.configuration.models import SshKey
from siteops_core.providers.registry import Registry
from siteops_core.sdk import Hosting, SiteConnection, SiteError, Step, StepFailed
from siteops_core.sites.jump_hosts.models import JumpHost
from siteops_core.sites.jump_hosts.routing import jump_host_of
from siteops_core.sites.models import Environment
from siteops_core.worker.ssh import ConnectionPool, HostKeyChanged, Login
from siteops_core.worker.ssh_tunnels import JumpFailed


class Connector:
    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self.pool = ConnectionPool(installation.settings.allow_private_hosts)

    @contextmanager
    def connect(self, target: int | Environment, cancelled: threading.Event) -> Iterator[SiteConnection]:
        with self._installation.reading() as ctx:
            environment = ctx.db.get(Environment, target) if isinstance(target, int) else target
            if environment is None:
                raise SiteError("The environment no longer exists.")
            login, variables = login_for(ctx, environment), environment.site.environment_vars
            jump_host = jump_host_of(ctx, environment)
            jump = jump_host and jump_login_for(ctx, jump_host)
        if jump_host and jump:
            login = replace(login, jump=self.pinned(jump_host, jump, cancelled))
        opening = partial(self.pool.connect, variables=variables, cancelled=cancelled, php=environment.php_path)
        try:
            with opening(login, home=self._folder_of(environment, partial(opening, login))) as connection:
                if not environment.host_key or environment.offered_host_key:
                    self._note(environment, host_key=connection.host_key, offered_host_key="")
                if jump_host and jump_host.offered_host_key:
                    self._note(jump_host, offered_host_key="")
                yield connection
        except JumpFailed as failure:
            if jump_host and failure.offered and login.jump and login.jump.host_key == jump_host.host_key:
                self._note(jump_host, offered_host_key=failure.offered)
            raise
        except HostKeyChanged as change:
            if change.pinned == environment.host_key:
                self._note(environment, offered_host_key=change.offered)
            raise

    def _folder_of(
        self, environment: Environment, opening: Callable[..., AbstractContextManager[SiteConnection]]
    ) -> str:
        """Until a sync has worked, the other places where its host may show it are tried too."""
        own = environment.home_directory
        if environment.synced_at and not environment.sync_error:
            return own
        installed = self._installation.part(Registry).installed.get(environment.site.provider)
        others = installed.driver.other_folders(own) if installed and issubclass(installed.driver, Hosting) else ()
        for folder in (own, *others) if others else ():
            try:
                with opening(home=folder) as connection:
                    connection.run(":")
            except StepFailed as failure:
                if failure.step is not Step.FOLDER:
                    raise
                continue
            if folder != own:
                unchanged = update(Environment).filter_by(environment_id=environment.environment_id, home_directory=own)
                with self._installation.writing() as ctx:
                    ctx.db.execute(unchanged.values(home_directory=folder))
            return folder
        return own

    def pinned(self, host: JumpHost, jump: Login, cancelled: threading.Event) -> Login:
        """At first contact the key is stored before anything goes through, and whichever was stored first counts."""
        if jump.host_key:
            return jump
        try:
            with self.pool.connect(jump, cancelled=cancelled) as connection:
                self._note(host, host_key=connection.host_key)
        except StepFailed as failure:
            raise JumpFailed(jump, failure) from None
        with self._installation.reading() as ctx:
            stored = ctx.db.scalar(select(JumpHost.host_key).filter_by(jump_host_id=host.jump_host_id))
        return replace(jump, host_key=stored or connection.host_key)

    def _note(self, seen: Environment | JumpHost, **keys: str) -> None:
        """Only if it still has the address and the pin that this connection went by."""
        own = "environment_id" if isinstance(seen, Environment) else "jump_host_id"
        unchanged = update(type(seen)).filter_by(
            **{name: getattr(seen, name) for name in (own, "address", "port", "host_key")}
        )
        with self._installation.writing() as ctx:
            ctx.db.execute(unchanged.values(**keys))


def login_for(ctx: Context, environment: Environment) -> Login:
    if not environment.address:
        raise StepFailed(Step.NAME_LOOKUP, "the environment has no address. Add one to its connection settings.")
    if environment.protocol == "ftp":
        raise StepFailed(Step.LOGIN, "the environment is set to FTP, and SiteOps needs SSH.")
    key = None
    if environment.login_is_trusted:
        key = ctx.db.get(SshKey, environment.site.key_id) if environment.site.key_id else main_key(ctx)
    return Login(
        address=environment.address,
        port=environment.port,
        username=environment.username,
        password=environment.password,
        private_keys=(key.private_key,) if key else (),
        host_key=environment.host_key,
        public_only=not environment.login_is_trusted,
    )


def jump_login_for(ctx: Context, host: JumpHost) -> Login:
    key = ctx.db.get(SshKey, host.key_id) if host.key_id else main_key(ctx)
    keys = (key.private_key,) if key else ()
    return Login(host.address, host.port, host.username, host.password, keys, host.host_key)
