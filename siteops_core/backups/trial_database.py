"""A throwaway MariaDB server on the worker, to find out whether a dump loads.

A dump comes from an untrusted site. So the server has no network, the dump is loaded by a user with rights to one
database and none to files, the client takes no commands from it, and its triggers, routines and events are left out.
"""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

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
_NEWER_COLLATION = re.compile(rb"(COLLATE[ =]utf8(?:mb[34])?)_(?:\w+_)?(?:0900|uca1400)_\w+")


class CannotTry(Failed):
    """The fault is the worker's, and says nothing about the backup."""


@dataclass(frozen=True)
class Programs:
    server: str
    installer: str
    client: str


def find_programs() -> Programs | None:
    path = os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/sbin", "/usr/libexec"])
    found = [shutil.which(name, path=path) for name in ("mariadbd", "mariadb-install-db", "mariadb")]
    return Programs(*filter(None, found)) if all(found) else None


def count_rows(work: Work, dump: Path, folder: Path) -> dict[str, int]:
    """Load the dump, and return the rows of each table. It may use `folder` as it likes."""
    if (programs := find_programs()) is None:
        raise CannotTry("this worker has no MariaDB server")
    DiskBudget(folder).require(3 * dump.stat().st_size)
    # A socket's path must be short, so it cannot lie in `folder`.
    with tempfile.TemporaryDirectory(prefix="siteops-") as private, tempfile.TemporaryFile(dir=folder) as script:
        tables = _write_script(dump, script)
        socket = Path(private) / "socket"
        with _server(work, programs, folder, socket):
            ended = _ask(work, programs, socket, script)
    if ended.exit_code:
        error = ended.complaint[max(ended.complaint.rfind("ERROR"), 0) :][:300]
        raise Damaged(f"its dump does not load on the worker's MariaDB ({error})")
    counts = ended.output.split()
    return {table: int(count) for table, count in zip(tables, counts, strict=False) if count.isdigit()}


def _write_script(dump: Path, script: IO[bytes]) -> list[str]:
    writer, tables = DumpWriter(script), []
    for statement in read_dump(dump):
        if statement.kind is Kind.TABLE:
            tables.append(statement.name)
            writer.write(replace(statement, sql=_NEWER_COLLATION.sub(rb"\1_bin", statement.sql)))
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
        "--innodb-log-file-size=32M",
        "--innodb-flush-log-at-trx-commit=0",
        "--innodb-doublewrite=0",
        "--innodb-use-native-aio=0",
        "--innodb-strict-mode=0",
        *(["--user=root"] if os.geteuid() == 0 else []),
    ]
    variables = {"PATH": os.environ.get("PATH", os.defpath)}
    installed = run_program(work, [programs.installer, *options, "--skip-test-db"], variables=variables)
    if installed.exit_code:
        raise CannotTry(f"the worker's MariaDB could not be set up ({installed.complaint[:300]})")
    serving = [f"--socket={socket}", f"--init-file={setup}", "--skip-networking", "--max-allowed-packet=1G"]
    command = ["sh", "-c", _TETHER, "sh", programs.server, *options, *serving, "--local-infile=0"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, env=variables):
        for _ in range(STARTING_SECONDS * 5):
            if socket.exists() and not _ask(work, programs, socket).exit_code:
                break
            work.cancelled.wait(0.2)
            work.stop_if_cancelled()
        else:
            raise CannotTry("the worker's MariaDB did not start")
        yield
