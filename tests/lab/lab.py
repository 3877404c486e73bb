"""The owner of all servers and of their temporary folder."""

import subprocess
import tempfile
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from tests.lab.mariadb import MariaDB
from tests.lab.postgres import Postgres
from tests.lab.sshd import Sshd
from tests.lab.wordpress import Installer, WordPress

# A line on standard input means that the servers have stopped. Without one their owner was killed, and they are dying.
JANITOR = 'read -r _ || sleep 2; chmod -R u+rwX "$1"; rm -rf "$1"'


class Lab:
    """Starts each server when it is first used. Closing it, or the end of this process, removes them all."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="siteops-lab-"))
        self.folder.chmod(0o711)  # PostgreSQL may run as another user.
        self._servers = ExitStack()
        janitor = subprocess.Popen(
            ["sh", "-c", JANITOR, "janitor", self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._servers.callback(janitor.communicate, b"\n")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @cached_property
    def sshd(self) -> Sshd:
        return self.new_sshd()

    @cached_property
    def mariadb(self) -> MariaDB:
        return self._servers.enter_context(closing(MariaDB(self.new_folder("mariadb"))))

    @cached_property
    def postgres(self) -> Postgres:
        return self._servers.enter_context(closing(Postgres(self.new_folder("postgres"))))

    def new_sshd(self, **options: Any) -> Sshd:
        """A server to restart or reconfigure. For the options see `Sshd`."""
        return self._servers.enter_context(closing(Sshd(self.new_folder("sshd"), **options)))

    def new_wordpress(
        self, *, prefix: str = "wp_", multisite: bool = False, database_password: str | None = None, serve: bool = False
    ) -> WordPress:
        site = self._installer.new_site(
            self.new_folder("site"), prefix=prefix, multisite=multisite, database_password=database_password
        )
        self._servers.callback(site.stop)
        if serve:
            site.serve()
        return site

    def new_folder(self, purpose: str) -> Path:
        return Path(tempfile.mkdtemp(prefix=f"{purpose}-", dir=self.folder))

    def close(self) -> None:
        self._servers.close()

    @cached_property
    def _installer(self) -> Installer:
        return Installer(self.new_folder("wordpress"), self.mariadb)
