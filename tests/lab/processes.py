"""Finding programs, reserving ports, and running servers that cannot outlive this process."""

import os
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

HOST = "127.0.0.1"
TETHER = Path(__file__).with_name("tether.sh").read_text()


class LabError(Exception):
    """A server or one of its tools failed."""


class MissingProgram(LabError):
    """Something that a server needs is not installed."""

    def __init__(self, name: str, package: str = "", *, advice: str = "") -> None:
        super().__init__(f"{name} is not installed ({advice or f'Debian package {package}'})")


def find_program(name: str, package: str, *folders: Path, only_in: str = "") -> str:
    search_path = only_in or os.pathsep.join([*map(str, folders), os.environ.get("PATH", os.defpath), "/usr/sbin"])
    if found := shutil.which(name, path=search_path):
        return found
    raise MissingProgram(name, package)


def run(*command: str | Path, stdin: bytes = b"", **options: Any) -> bytes:
    """Run a program to its end and return what it printed."""
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=240, **options)
    if done.returncode:
        output = (done.stdout + done.stderr).decode(errors="replace")
        raise LabError(f"{command[0]} ended with exit code {done.returncode}:\n{output[-4000:]}")
    return done.stdout


class Port:
    """A free port, kept for one server while it is stopped too.

    The socket is bound but does not listen, so connections are refused and the kernel gives the number to nobody
    else, while a server that sets SO_REUSEADDR can listen on it.
    """

    def __init__(self) -> None:
        self._socket = socket.socket()
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._socket.bind((HOST, 0))
        self.number: int = self._socket.getsockname()[1]

    def is_open(self) -> bool:
        with socket.socket() as client:
            return client.connect_ex((HOST, self.number)) == 0

    def release(self) -> None:
        self._socket.close()


class Daemon:
    """A server in a process group of its own, which is ready once `ready_text` is in its log."""

    def __init__(
        self,
        command: Sequence[str | Path],
        *,
        log: Path,
        ready_text: str,
        stop_signal: signal.Signals = signal.SIGKILL,
        **options: Any,
    ) -> None:
        self._stop_signal = stop_signal
        log.write_bytes(b"")
        with log.open("ab") as output:
            self._process = start_tethered(command, stop_signal, stdout=output, stderr=output, **options)
        self.pid = self._process.pid

        def is_ready() -> bool:
            return ready_text in log.read_text(errors="replace")

        wait_until(lambda: is_ready() or self._process.poll() is not None, seconds=120)
        if not is_ready():
            self.stop()
            raise LabError(f"{command[0]} did not start:\n{log.read_text(errors='replace')[-4000:]}")

    def stop(self) -> None:
        stop_tethered(self._process, self._stop_signal)


def start_tethered(
    command: Sequence[str | Path], stop_signal: signal.Signals, **options: Any
) -> subprocess.Popen[bytes]:
    """Start a program that gets `stop_signal` when this process ends."""
    return subprocess.Popen(
        ["sh", "-c", TETHER, "tether", stop_signal.name.removeprefix("SIG"), *command],
        stdin=subprocess.PIPE,
        start_new_session=True,
        **options,
    )


def stop_tethered(process: subprocess.Popen[bytes], stop_signal: signal.Signals) -> None:
    assert process.stdin
    if process.stdin.closed:
        return
    for ending in (stop_signal, signal.SIGKILL):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, ending)
        with suppress(subprocess.TimeoutExpired):
            process.wait(timeout=20)
    process.stdin.close()


def wait_until(condition: Callable[[], object], *, seconds: float = 30) -> bool:
    """Whether the condition came true in time."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True


def is_running(pid: int) -> bool:
    """Whether the process exists and is more than a zombie."""
    try:
        return _status(Path(f"/proc/{pid}/stat"))[0] not in "ZX"
    except OSError:
        return False


def children_of(pid: int) -> list[int]:
    children = []
    for process in Path("/proc").iterdir():
        with suppress(OSError):
            if process.name.isdigit() and int(_status(process / "stat")[1]) == pid:
                children.append(int(process.name))
    return children


def _status(stat: Path) -> list[str]:
    return stat.read_text(errors="replace").rpartition(")")[2].split()
