"""Opens connections to stored environments, and keeps their host keys."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial

from sqlalchemy import update

from siteops_core.base.context import Context
from siteops_core.base.installation import Installation
from siteops_core.organization.configuration.keyring import main_key
from siteops_core.organization.configuration.models import SshKey
from siteops_core.providers.registry import Registry
from siteops_core.sdk import Hosting, SiteConnection, SiteError, Step, StepFailed
from siteops_core.sites.models import Environment
from siteops_core.worker.ssh import ConnectionPool, HostKeyChanged, Login


class Connector:
    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self.pool = ConnectionPool(installation.settings.allow_private_hosts)

    @contextmanager
    def connect(self, environment_id: int, cancelled: threading.Event) -> Iterator[SiteConnection]:
        with self._installation.reading() as ctx:
            environment = ctx.db.get(Environment, environment_id)
            if environment is None:
                raise SiteError("The environment no longer exists.")
            login, variables = login_for(ctx, environment), environment.site.environment_vars
        opening = partial(self.pool.connect, variables=variables, cancelled=cancelled, php=environment.php_path)
        try:
            with opening(login, home=self._folder_of(environment, partial(opening, login))) as connection:
                if not environment.host_key or environment.offered_host_key:
                    self._note(environment, host_key=connection.host_key, offered_host_key="")
                yield connection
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

    def _note(self, seen: Environment, **keys: str) -> None:
        """Only if the environment still has the address and the pin that this connection went by."""
        unchanged = update(Environment).filter_by(
            environment_id=seen.environment_id, address=seen.address, port=seen.port, host_key=seen.host_key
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
