"""MariaDB or MySQL, with a database and a user for each site."""

import base64
import itertools
import json
import os
import secrets
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tests.lab.processes import HOST, Daemon, Port, find_program, run

Value = str | bytes | int | float | None


@dataclass(frozen=True)
class Database:
    """`host` is as WordPress takes it: address:port."""

    name: str
    user: str
    password: str
    host: str


class MariaDB:
    host = HOST

    def __init__(self, folder: Path) -> None:
        self._client = find_program("mariadb", "mariadb-client")
        self._numbers = itertools.count(1)
        self._port = Port()
        self.port = self._port.number
        self.socket = folder / "socket"
        place = [f"--socket={self.socket}", f"--bind-address={self.host}", f"--port={self.port}"]
        command = [*self._install(folder), *place, "--character-set-server=utf8mb4"]
        self._start = partial(Daemon, command, log=folder / "log", ready_text="ready for connections")
        self._daemon = self._start()

    def _install(self, folder: Path) -> list[str]:
        """Make the data folder, and return the command that serves it."""
        server = find_program("mariadbd", "mariadb-server")
        installer = find_program("mariadb-install-db", "mariadb-server")
        options = [
            "--no-defaults",
            f"--datadir={folder / 'data'}",
            f"--tmpdir={folder}",
            "--innodb-log-file-size=16M",
            "--innodb-flush-method=nosync",
            "--innodb-flush-log-at-trx-commit=2",
            "--innodb-doublewrite=0",
            "--innodb-use-native-aio=0",
            "--debug-no-sync",
            "--skip-name-resolve",
            *(["--user=root"] if os.geteuid() == 0 else []),
        ]
        run(installer, *options, "--skip-test-db", "--auth-root-authentication-method=normal")
        # Only the socket, in a private folder, lets root in.
        startup = folder / "startup.sql"
        startup.write_text(
            "DELETE FROM mysql.global_priv WHERE User = 'root' AND Host <> 'localhost';\nFLUSH PRIVILEGES;\n"
        )
        return [server, *options, f"--init-file={startup}"]

    def restart(self) -> None:
        """As after a crash: every connection is cut, and the server recovers from its log."""
        self.stop()
        self._daemon = self._start()

    def stop(self) -> None:
        self._daemon.stop()

    def new_database(self, *, password: str | None = None) -> Database:
        name = f"site_{next(self._numbers)}"
        password = secrets.token_hex(12) if password is None else password
        accounts = ", ".join(f"{name}@'{host}' IDENTIFIED BY {quote(password)}" for host in ("localhost", self.host))
        grant = f"GRANT ALL ON {name}.* TO {name}@localhost, {name}@'{self.host}'"
        self.load(f"CREATE DATABASE {name}; CREATE USER {accounts}; {grant};".encode())
        return Database(name, name, password, f"{self.host}:{self.port}")

    def drop_database(self, database: Database) -> None:
        accounts = f"{database.user}@localhost, {database.user}@'{self.host}'"
        self.load(f"DROP DATABASE IF EXISTS {database.name}; DROP USER IF EXISTS {accounts};".encode())

    def sql(self, query: str, database: str = "") -> list[tuple[Value, ...]]:
        """Run statements as root, and return the rows of the last one that has any. Binary columns are bytes."""
        php = find_program("php", "php-cli")
        output = run(php, Path(__file__).with_name("query.php"), self.socket, database, stdin=query.encode())
        return [tuple(map(_decode, row)) for row in json.loads(output)]

    def load(self, dump: bytes, *database: str) -> None:
        run(self._client, *self._as_root(), *database, stdin=dump)

    def dump(self, database: str) -> bytes:
        return run(find_program("mariadb-dump", "mariadb-client"), *self._as_root(), "--skip-comments", database)

    def close(self) -> None:
        self._daemon.stop()
        self._port.release()

    def _as_root(self) -> list[str]:
        return ["--no-defaults", f"--socket={self.socket}", "--user=root", "--default-character-set=utf8mb4"]


class MySQL(MariaDB):
    """With binary logging, as MySQL comes. MariaDB's client programs talk to it."""

    def __init__(self, folder: Path, server: Path) -> None:
        self._server = str(server)
        super().__init__(folder)

    def _install(self, folder: Path) -> list[str]:
        command = [
            self._server,
            "--no-defaults",
            f"--datadir={folder / 'data'}",
            f"--tmpdir={folder}",
            "--innodb-redo-log-capacity=32M",
            "--innodb-flush-method=nosync",
            "--innodb-flush-log-at-trx-commit=2",
            "--innodb-doublewrite=0",
            "--innodb-use-native-aio=0",
            "--innodb-log-writer-threads=0",
            "--innodb-log-spin-cpu-pct-hwm=0",
            "--sync-binlog=0",
            "--performance-schema=0",
            "--skip-name-resolve",
            "--character-set-server=utf8mb4",
            "--collation-server=utf8mb4_0900_ai_ci",
            *(["--user=root"] if os.geteuid() == 0 else []),
        ]
        run(*command, "--initialize-insecure")
        return [*command, "--mysqlx=0"]


def quote(text: str) -> str:
    """A string literal that means the same in SQL and in PHP."""
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def _decode(value: dict[str, str] | Value) -> Value:
    return base64.b64decode(value["base64"]) if isinstance(value, dict) else value
