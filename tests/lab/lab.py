"""The owner of all servers and of their temporary folder."""

import itertools
import subprocess
import tempfile
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from tests.lab.mariadb import MariaDB, MySQL
from tests.lab.postgres import Postgres
from tests.lab.processes import find_program
from tests.lab.sshd import Dropbear, Sshd
from tests.lab.stacks import DEBIAN, DISABLED_BY_POOR_HOSTS, Stack, code_cache, fetched, write_php
from tests.lab.wordpress import Installer, WordPress

# A line on standard input means that the servers have stopped. Without one their owner was killed, and they are dying.
JANITOR = 'read -r _ || sleep 2; chmod -R u+rwX "$1"; rm -rf "$1"'


class Lab:
    """Starts each server when it is first used. Closing it, or the end of this process, removes them all.

    A `quick` lab keeps WordPress compiled, and leaves out the files that no test reads. Benchmarks want neither.
    """

    def __init__(self, stack: Stack = DEBIAN, *, quick: bool = False) -> None:
        self.stack = stack
        self._quick = quick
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
        """The sites' database server, which is MySQL where the stack says so."""
        return self.new_database_server()

    @cached_property
    def programs(self) -> Path:
        """A folder of the stack's own programs, to put first on the PATH."""
        folder = self.new_folder("bin")
        write_php(folder / "php", self.stack, *self._php_settings)
        if self.stack.restic:
            (folder / "restic").symlink_to(fetched(self.stack.restic) / "bin/restic")
        if self.stack.mysql:
            (folder / "mysqld").symlink_to(fetched(self.stack.mysql) / "bin/mysqld")
        return folder

    @cached_property
    def postgres(self) -> Postgres:
        return self._servers.enter_context(closing(Postgres(self.new_folder("postgres"))))

    def new_sshd(self, **options: Any) -> Sshd:
        """A server to restart or reconfigure. For the options see `Sshd`."""
        if self.stack.is_jailed:
            return self._servers.enter_context(closing(Dropbear(self.new_folder("sshd"), path=self._jail, **options)))
        program = self.stack.openssh and str(fetched(self.stack.openssh) / "bin/sshd")
        path = f"{self.programs}:/usr/local/bin:/usr/bin:/bin"
        return self._servers.enter_context(closing(Sshd(self.new_folder("sshd"), program, path=path, **options)))

    def new_database_server(self) -> MariaDB:
        folder = self.new_folder("database")
        server = MySQL(folder, fetched(self.stack.mysql) / "bin/mysqld") if self.stack.mysql else MariaDB(folder)
        return self._servers.enter_context(closing(server))

    def new_wordpress(
        self, *, prefix: str = "wp_", multisite: bool = False, database_password: str | None = None, serve: bool = False
    ) -> WordPress:
        site = self._installer.new_site(
            self._site_folder(), prefix=prefix, multisite=multisite, database_password=database_password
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
        root = fetched(self.stack.wordpress) if self.stack.wordpress else Path("/")
        php = str(self.programs / "php")
        return Installer(self.new_folder("wordpress"), self.mariadb, php, root, is_slim=self._quick)

    @cached_property
    def _php_settings(self) -> list[str]:
        return code_cache(self.new_folder("compiled"), self.folder) if self._quick else []

    @cached_property
    def _jail(self) -> str:
        folder = self.new_folder("jail")
        disabled = f"disable_functions = {','.join(DISABLED_BY_POOR_HOSTS.split())}"
        write_php(folder / "php", self.stack, *self._php_settings, disabled)
        (folder / "sh").symlink_to(find_program("sh", "dash"))
        return str(folder)

    def _site_folder(self) -> Path:
        """That of a closed site is used again, since PHP knows what it has compiled by its path."""
        folder = next(path for number in itertools.count(1) if not (path := self.folder / f"site-{number}").exists())
        folder.mkdir(mode=0o700)
        return folder
