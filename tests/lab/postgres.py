"""PostgreSQL, tuned for speed over durability."""

import itertools
import os
import pwd
import secrets
import signal
from functools import partial
from pathlib import Path
from typing import Any

import psycopg
from psycopg import sql

from tests.lab.processes import HOST, Daemon, Port, find_program, run

SETTINGS = {
    "listen_addresses": HOST,
    "unix_socket_directories": "",
    "fsync": "off",  # Commits stay synchronous, or `restart` would lose the last of them.
    "jit": "off",
    "full_page_writes": "off",
    "max_connections": "300",
    "dynamic_shared_memory_type": "mmap",
}


class Postgres:
    host = HOST

    def __init__(self, folder: Path) -> None:
        versions = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        initdb = Path(find_program("initdb", "postgresql", *versions))
        self._numbers = itertools.count(1)
        self._password = secrets.token_hex(12)
        self._port = Port()
        self.port = self._port.number
        (folder / "password").write_text(self._password)
        options = {"cwd": folder, **_hand_over(folder)}
        # With md5, a connection does not pay for SCRAM's deliberately slow hash.
        login = ["--username=lab", "--auth=md5", "--pwfile=password"]
        run(initdb, "--pgdata=data", "--no-sync", "--encoding=UTF8", "--locale=C.UTF-8", *login, **options)
        settings = [f"--{name}={value}" for name, value in SETTINGS.items()]
        self._start = partial(
            Daemon,
            [initdb.with_name("postgres"), "-D", "data", "-p", str(self.port), *settings],
            log=folder / "log",
            ready_text="ready to accept connections",
            stop_signal=signal.SIGQUIT,
            **options,
        )
        self._daemon = self._start()

    def restart(self) -> None:
        """As after a crash: every connection is cut, and the server recovers from its log."""
        self._daemon.stop()
        self._daemon = self._start()

    def new_database(self, template: str | None = None) -> str:
        """The URL of a new database. `template` is the URL of one to copy, to which nobody may be connected."""
        name = f"database_{next(self._numbers)}"
        self._execute("CREATE DATABASE {} TEMPLATE {}", name, _name_in(template or "template1"))
        return self._url(name)

    def drop_database(self, url: str) -> None:
        self._execute("DROP DATABASE IF EXISTS {} WITH (FORCE)", _name_in(url))

    def close(self) -> None:
        self._daemon.stop()
        self._port.release()

    def _url(self, name: str) -> str:
        return f"postgresql://lab:{self._password}@{self.host}:{self.port}/{name}"

    def _execute(self, statement: str, *names: str) -> None:
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(sql.SQL(statement).format(*map(sql.Identifier, names)))


def _name_in(url: str) -> str:
    return url.rpartition("/")[2]


def _hand_over(folder: Path) -> dict[str, Any]:
    """PostgreSQL refuses to run as root, so root gives the folder to `nobody`. Returns the options to run it with."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    for path in (folder, *folder.iterdir()):
        os.chown(path, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
