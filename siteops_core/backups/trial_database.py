"""A throwaway MySQL or MariaDB server on the worker, to find out whether a dump loads.

A dump comes from an untrusted site. So the server has no network, the dump is loaded by a user with rights to one
database and none to files, the client takes no commands from it, and its triggers, routines and events are left out.
"""

import os
import re
import shutil
import subprocess
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, Self

from siteops_core.backups.contents import Damaged
from siteops_core.backups.programs import Ended, run_program
from siteops_core.jobs.work import Failed, Work
from siteops_core.wordpress.transfer.statements import DumpWriter, Kind, quoted, read_dump
from siteops_core.wordpress.transfer.trees import DiskBudget

STARTING_SECONDS = 120
# The server ends when our end of its pipe closes, which also happens when the worker is killed.
_TETHER = '"$@" >&2 </dev/null & read -r _; kill -9 $!; wait'
_SETUP = """CREATE DATABASE trial;
CREATE USER trial@localhost;
GRANT CREATE, INSERT, SELECT ON trial.* TO trial@localhost;
"""
_FOR_MYSQL = ("--loose-innodb-redo-log-capacity=32M", "--loose-mysqlx=0", "--skip-log-bin", "--performance-schema=0")
_NEWER_COLLATION = re.compile(rb"(COLLATE[ =]utf8(?:mb[34])?)_(?:\w+_)?(?:0900|uca1400)_\w+")


class CannotTry(Failed):
    """The fault is the worker's, and says nothing about the backup."""


@dataclass(frozen=True)
class Engine:
    name: str
    series: tuple[int, ...]

    @classmethod
    def of(cls, version: str) -> Self:
        """MariaDB may put 5.5.5 before its own number, for old clients."""
        numbers = re.search(r"(\d{1,3})\.(\d{1,3})\.\d", version.removeprefix("5.5.5-"))
        name = "MariaDB" if "mariadb" in version.lower() else "MySQL"
        return cls(name, tuple(map(int, numbers.groups())) if numbers else ())

    def __str__(self) -> str:
        return f"{self.name} {'.'.join(map(str, self.series))}".strip()


@dataclass(frozen=True)
class Programs:
    engine: Engine
    server: str
    installer: str | None
    """MySQL's server is its own."""
    client: str


@dataclass(frozen=True)
class Trial:
    rows: dict[str, int]
    doubt: str
    """Why it does not prove that the site's own server would take the dump."""


def find_programs() -> list[Programs]:
    find = partial(
        shutil.which, path=os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/sbin", "/usr/libexec"])
    )
    found = []
    for name, clients in (("mariadbd", ["mariadb"]), ("mysqld", ["mysql", "mariadb"])):
        server, client = find(name), next(filter(None, map(find, clients)), None)
        installer = find("mariadb-install-db") if name == "mariadbd" else None
        if server and client:
            version = subprocess.run([server, "--no-defaults", "--version"], capture_output=True, text=True).stdout
            engine = Engine.of(version.partition(" Ver ")[2])
            # MariaDB also goes by the name mysqld.
            if engine.series and (engine.name == "MariaDB") == bool(installer):
                found.append(Programs(engine, server, installer, client))
    return found


def try_loading(work: Work, dump: Path, folder: Path, version: str) -> Trial:
    """Load the dump of a server of that `version`, and count the rows. It may use `folder` as it likes."""
    own = Engine.of(version)
    if not (installed := find_programs()):
        deque(read_dump(dump), maxlen=0)  # One that is cut short is damaged on any server.
        raise CannotTry(f"this worker has no {own.name} server")
    programs = max(installed, key=lambda each: each.engine.name == own.name)
    # What another engine or an older version refuses may be perfectly good.
    is_fair = programs.engine.name == own.name and programs.engine.series >= own.series
    difference = f"the site runs {own} and this worker has only {programs.engine}"
    DiskBudget(folder).require(3 * dump.stat().st_size)
    # A socket's path must be short, so it cannot lie in `folder`.
    with tempfile.TemporaryDirectory(prefix="siteops-") as private, tempfile.TemporaryFile(dir=folder) as script:
        tables = _write_script(dump, script, keeps_collations=is_fair)
        socket = Path(private) / "socket"
        with _server(work, programs, folder, socket):
            ended = _ask(work, programs, socket, script)
    if ended.exit_code:
        error = ended.complaint[max(ended.complaint.rfind("ERROR"), 0) :][:300]
        if not is_fair:
            raise CannotTry(f"{difference}, which does not take the dump ({error})")
        raise Damaged(f"its dump does not load on the worker's {programs.engine} ({error})")
    counts = ended.output.split()
    rows = {table: int(count) for table, count in zip(tables, counts, strict=False) if count.isdigit()}
    return Trial(rows, "" if programs.engine.name == own.name else difference)


def _write_script(dump: Path, script: IO[bytes], *, keeps_collations: bool) -> list[str]:
    writer, tables = DumpWriter(script), []
    for statement in read_dump(dump):
        if statement.kind is Kind.TABLE:
            tables.append(statement.name)
            sql = statement.sql if keeps_collations else _NEWER_COLLATION.sub(rb"\1_bin", statement.sql)
            writer.write(replace(statement, sql=sql))
        elif statement.kind is Kind.ROWS:
            writer.write(statement)
    script.writelines(b"SELECT COUNT(*) FROM %b;\n" % quoted(table) for table in tables)
    script.seek(0)
    return tables


def _ask(work: Work, programs: Programs, socket: Path, script: IO[bytes] | None = None) -> Ended:
    login = ["--no-defaults", f"--socket={socket}", "--user=trial", "--database=trial"]
    safely = ["--binary-mode", "--local-infile=0", "--loose-skip-print-query-on-error"]
    manner = ["--batch", "--skip-column-names", "--max-allowed-packet=1G", "--default-character-set=utf8mb4"]
    return run_program(work, [programs.client, *login, *safely, *manner], variables={}, stdin=script)


@contextmanager
def _server(work: Work, programs: Programs, folder: Path, socket: Path) -> Iterator[None]:
    setup = folder / "setup.sql"
    setup.write_text(_SETUP)
    options = [
        "--no-defaults",
        f"--datadir={folder / 'data'}",
        f"--tmpdir={folder}",
        "--innodb-buffer-pool-size=64M",
        *(["--innodb-log-file-size=32M"] if programs.installer else _FOR_MYSQL),
        "--innodb-flush-log-at-trx-commit=0",
        "--innodb-doublewrite=0",
        "--innodb-use-native-aio=0",
        "--innodb-strict-mode=0",
        *(["--user=root"] if os.geteuid() == 0 else []),
    ]
    variables = {"PATH": os.environ.get("PATH", os.defpath)}
    installer, manner = (
        (programs.installer, "--skip-test-db") if programs.installer else (programs.server, "--initialize-insecure")
    )
    installed = run_program(work, [installer, *options, manner], variables=variables)
    if installed.exit_code:
        raise CannotTry(f"the worker's {programs.engine} could not be set up ({installed.complaint[:300]})")
    serving = [f"--socket={socket}", f"--init-file={setup}", "--skip-networking", "--max-allowed-packet=1G"]
    command = ["sh", "-c", _TETHER, "sh", programs.server, *options, *serving, "--local-infile=0"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, env=variables):
        for _ in range(STARTING_SECONDS * 5):
            if socket.exists() and not _ask(work, programs, socket).exit_code:
                break
            work.cancelled.wait(0.2)
            work.stop_if_cancelled()
        else:
            raise CannotTry(f"the worker's {programs.engine} did not start")
        yield
