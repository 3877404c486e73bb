import subprocess
from contextlib import contextmanager, suppress

from tests.lab.processes import find_program


@contextmanager
def open_transaction(lab, wordpress, sql):
    """Has run `sql` when the block begins, and commits when it ends."""
    login = ["--no-defaults", f"--socket={lab.mariadb.socket}", "--user=root", "--unbuffered", "--skip-reconnect"]
    command = [find_program("mariadb", "mariadb-client"), *login, wordpress.database.name]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **pipes, bufsize=0) as client:
        client.stdin.write(f"BEGIN; {sql}; SELECT 'open';\n".encode())
        assert b"open\n" in iter(client.stdout.readline, b"")
        try:
            yield
        finally:
            with suppress(BrokenPipeError):
                client.communicate(b"COMMIT;\n")


def is_waiting(wordpress, statement):
    waiting = "STATE LIKE 'Waiting for%lock' OR TIME > 1"
    running = wordpress.sql(f"SELECT INFO FROM information_schema.PROCESSLIST WHERE DB = DATABASE() AND ({waiting})")
    return any((info or "").startswith(statement) for (info,) in running)
