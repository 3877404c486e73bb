"""Logged-in transports, kept for a short while so that the next command needs no handshake."""

import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import paramiko

from siteops_core.sdk.connection import Cancelled, SiteError, Step, StepFailed
from siteops_core.worker.ssh_login import CONNECTION_ERRORS, GreetingDropped, Login, log_in
from siteops_core.worker.ssh_pacing import Pacing
from siteops_core.worker.ssh_tunnels import JumpFailed, Tunnel

# A fleet run visits thousands of logins, and each transport holds a socket and a thread.
MAX_IDLE = 64
# Together a little longer than the shortest time for which OpenSSH shuts an address out.
GREETING_PAUSES = (1.0, 5.0, 15.0)


@dataclass(eq=False)
class Line:
    """A transport. Its `login` holds the host key that the server proved."""

    login: Login
    transport: paramiko.Transport
    idle_since: float = 0.0

    def serves(self, login: Login) -> bool:
        return self.login == replace(login, host_key=login.host_key or self.login.host_key)


class Transports:
    """Lends each transport to one command at a time, so sshd's MaxSessions is never reached."""

    def __init__(self, allowed_hosts: Iterable[str], idle_seconds: float, timeout: float) -> None:
        self._allowed_hosts = tuple(allowed_hosts)
        self._idle_seconds = idle_seconds
        self._timeout = timeout
        self._lock = threading.Lock()
        self._idle: list[Line] = []
        self._lent: set[Line] = set()
        self._pacing = Pacing()
        self._closed = False

    def borrow(self, login: Login, cancelled: threading.Event, *, fresh: bool = False) -> Line:
        self.close_idle()
        self._check(cancelled)
        if not fresh and (line := self._take_idle(login)):
            return line
        transport, host_key = self._log_in(login, cancelled)
        line = Line(replace(login, host_key=host_key), transport)
        with self._lock:
            self._lent.add(line)
        try:
            self._check(cancelled)
        except SiteError:
            self.give_back(line)
            raise
        return line

    def give_back(self, line: Line, *, reusable: bool = True) -> None:
        with self._lock:
            self._lent.discard(line)
            if keep := reusable and not self._closed:
                line.idle_since = time.monotonic()
                self._idle.append(line)
        if not keep:
            line.transport.close()
        self.close_idle()

    def close_idle(self) -> None:
        oldest = time.monotonic() - self._idle_seconds
        with self._lock:
            kept = [line for line in self._idle if line.idle_since > oldest and line.transport.is_active()][-MAX_IDLE:]
            expired, self._idle = set(self._idle).difference(kept), kept
        for line in expired:
            line.transport.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            lines, self._idle = [*self._idle, *self._lent], []
        for line in lines:
            line.transport.close()

    def _log_in(self, login: Login, cancelled: threading.Event) -> tuple[paramiko.Transport, str]:
        pauses = iter(GREETING_PAUSES)
        tunnel_to = partial(self._tunnel, login.jump, cancelled, login.port) if login.jump else None
        while True:
            try:
                with self._pacing.turn(login, lambda: self._check(cancelled)):
                    return log_in(login, self._allowed_hosts, self._timeout, tunnel_to)
            except GreetingDropped:
                if (pause := next(pauses, None)) is None:
                    raise
            cancelled.wait(pause)
            self._check(cancelled)

    def _tunnel(self, jump: Login, cancelled: threading.Event, port: int, address: str) -> Tunnel:
        for fresh in (False, True):
            try:
                line = self.borrow(jump, cancelled, fresh=fresh)
            except StepFailed as failure:
                raise JumpFailed(jump, failure) from None
            try:
                channel = line.transport.open_channel(
                    "direct-tcpip", (address, port), ("127.0.0.1", 0), timeout=self._timeout
                )
            except CONNECTION_ERRORS as error:
                is_refusal = isinstance(error, paramiko.ChannelException)
                self.give_back(line, reusable=is_refusal)
                if is_refusal:
                    break
            else:
                return Tunnel(channel, partial(self.give_back, line))
        raise StepFailed(
            Step.PORT,
            f"the jump host {jump.address} could not connect to {address} on port {port}. "
            "Check the address and the port, and that the jump host allows TCP forwarding.",
        )

    def _take_idle(self, login: Login) -> Line | None:
        with self._lock:
            for line in reversed(self._idle):
                if line.serves(login):
                    self._idle.remove(line)
                    self._lent.add(line)
                    return line
        return None

    def _check(self, cancelled: threading.Event) -> None:
        if cancelled.is_set():
            raise Cancelled("The command was cancelled.")
        if self._closed:
            raise SiteError("The worker is stopping, so the command was not started.")
