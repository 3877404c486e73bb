"""`SiteConnection` over SSH."""

import itertools
import secrets
import shlex
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from siteops_core.sdk.connection import DEFAULT_TIMEOUT, RemoteProcess, SiteConnection, SiteError, Step, StepFailed
from siteops_core.worker.choosing_php import PhpChoices
from siteops_core.worker.ssh_login import CONNECTION_ERRORS, STEP_TIMEOUT, HostKeyChanged, Login
from siteops_core.worker.ssh_process import NotStarted, SshProcess
from siteops_core.worker.ssh_protocol import new_marker, preamble, remote_script
from siteops_core.worker.ssh_transports import Line, Transports

__all__ = ["ConnectionPool", "HostKeyChanged", "Login", "SshConnection"]

IDLE_SECONDS = 60.0
TRANSFER_TIMEOUT = 12 * 3600.0
# How long a kept transport has to show that it is still alive.
REVIVAL_TIMEOUT = 5.0
COMPLAINT_KEPT = 300


class SshConnection(SiteConnection):
    """`host_key` is what the server proved. Every later handshake of this connection must prove the same."""

    def __init__(
        self,
        transports: Transports,
        login: Login,
        home: str,
        variables: Mapping[str, str],
        cancelled: threading.Event,
        php: str,
        php_choices: PhpChoices,
    ) -> None:
        self._transports = transports
        self._login = login
        self._home = home
        self._variables = variables
        self._cancelled = cancelled
        self._php = php
        self._php_choices = php_choices
        self.host_key = login.host_key

    @property
    def php(self) -> str:
        # Some hosts choose the version by the folder.
        place = (self._login, self._home, self._variables.get("PATH"))
        self._php = self._php or self._php_choices.choose(self, place)
        return self._php

    @contextmanager
    def stream(
        self,
        script: str,
        *,
        arguments: Sequence[str] = (),
        stdin: bytes | Iterable[bytes] = b"",
        timeout: float = DEFAULT_TIMEOUT,
    ) -> Iterator[RemoteProcess]:
        marker = new_marker()
        opening = preamble(marker, script, arguments, self._home, self._variables, self._php)
        for fresh in (False, True):
            line = self._transports.borrow(self._login, self._cancelled, fresh=fresh)
            process = None
            try:
                process = self._new_process(line, marker, timeout, STEP_TIMEOUT if fresh else REVIVAL_TIMEOUT)
                process.start(opening, _pieces(stdin), self._home)
            except NotStarted:
                continue
            else:
                yield process
                return
            finally:
                if process:
                    process.close()
                self._transports.give_back(line, reusable=process is not None and process.finished)
        raise StepFailed(Step.LOGIN, "the account logged in, but may not run commands. Ask the host for shell access.")

    def put(self, path: str, content: bytes | Iterable[bytes], *, mode: int = 0o644) -> None:
        trailer = secrets.token_hex(16)
        stdin = itertools.chain(_pieces(content), [trailer.encode()])
        for _ in self._transfer("put.php", path, f"{mode:o}", trailer, stdin=stdin, verb="write"):
            pass

    def get(self, path: str) -> Iterator[bytes]:
        return self._transfer("get.php", path, verb="read")

    def _transfer(self, script: str, path: str, *more: str, stdin: Iterable[bytes] = (), verb: str) -> Iterator[bytes]:
        arguments = [path if path.startswith("/") else f"./{path}", *more]
        complaint = b""
        # Deaf to the signal, PHP outlives a lost connection by the moment that it needs to clean up.
        command = f"trap '' TERM HUP; exec {shlex.join([self.php, '-n', '-r', remote_script(script), '--'])} \"$@\""
        with self.stream(command, arguments=arguments, stdin=stdin, timeout=TRANSFER_TIMEOUT) as process:
            for chunk in process:
                if chunk.is_stderr:
                    complaint = (complaint + chunk.data)[-COMPLAINT_KEPT:]
                else:
                    yield chunk.data
            if process.exit_code:
                cause = complaint.decode(errors="replace").rpartition(": ")[2].strip()
                raise SiteError(f"Could not {verb} {path!r}: {cause or f'exit code {process.exit_code}'}")

    def _new_process(self, line: Line, marker: str, timeout: float, patience: float) -> SshProcess:
        try:
            channel = line.transport.open_session(timeout=patience)
        except CONNECTION_ERRORS:
            raise NotStarted from None
        return SshProcess(channel, marker, self._cancelled, timeout)


class ConnectionPool:
    """Opens connections for any number of threads.

    `allowed_hosts` are the private hosts that a `public_only` login may reach. `timeout` is for each login step.
    """

    def __init__(
        self, allowed_hosts: Iterable[str] = (), *, idle_seconds: float = IDLE_SECONDS, timeout: float = STEP_TIMEOUT
    ) -> None:
        self._transports = Transports(allowed_hosts, idle_seconds, timeout)
        self._php_choices = PhpChoices()

    @contextmanager
    def connect(
        self,
        login: Login,
        *,
        home: str = "",
        variables: Mapping[str, str] | None = None,
        cancelled: threading.Event | None = None,
        php: str = "",
    ) -> Iterator[SshConnection]:
        """Log in. `home` is absolute or starts at the account's own; each script checks that it is there."""
        cancelled = cancelled or threading.Event()
        line = self._transports.borrow(login, cancelled)
        self._transports.give_back(line)
        yield SshConnection(
            self._transports, line.login, home, dict(variables or {}), cancelled, php, self._php_choices
        )

    def close_idle(self) -> None:
        """Close the transports that have been idle for `idle_seconds`. Call it now and then."""
        self._transports.close_idle()

    def close(self) -> None:
        """Close every transport, which ends the scripts that are still running."""
        self._transports.close()


def _pieces(content: bytes | Iterable[bytes]) -> Iterable[bytes]:
    return [content] if isinstance(content, bytes | bytearray) else content
