"""One script on one SSH channel."""

import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress

import paramiko

from siteops_core.sdk.connection import Cancelled, Chunk, RemoteProcess, SiteError, Step, StepFailed
from siteops_core.worker.ssh_login import CONNECTION_ERRORS
from siteops_core.worker.ssh_protocol import COMMAND_LINE, OutputFilter, Record

READ_SIZE = 1024 * 1024
SEND_SIZE = 32 * 1024
CANCEL_CHECK_SECONDS = 0.05
# A little more than remote/supervise.sh leaves between TERM and KILL.
ENDING_SECONDS = 8.0


class NotStarted(SiteError):
    """The channel failed before any of the script was sent, so it is safe to try again."""


class _Doorbell(threading.Event):
    """Shared by both of a channel's buffers, so neither may clear it when it runs empty."""

    def clear(self) -> None:
        pass

    def answer(self) -> None:
        self.wait()
        super().clear()


class SshProcess(RemoteProcess):
    """The caller's thread reads. One more thread sends the input, and one watches for cancelling and the timeout.

    Closing the channel is what ends a script early: `remote/supervise.sh` does the rest.
    """

    def __init__(self, channel: paramiko.Channel, marker: str, cancelled: threading.Event, timeout: float) -> None:
        self._channel = channel
        self._stdout, self._stderr = OutputFilter(marker), OutputFilter(marker)
        self._chunks: deque[Chunk] = deque()
        self._failure: BaseException | None = None
        self._sender: threading.Thread | None = None
        self._closed = threading.Event()
        self._doorbell = _Doorbell()
        channel.in_buffer.set_event(self._doorbell)
        channel.in_stderr_buffer.set_event(self._doorbell)
        threading.Thread(target=self._watch, args=(cancelled, timeout), name="ssh-watch", daemon=True).start()

    def start(self, preamble: bytes, stdin: Iterable[bytes], home: str) -> None:
        """Returns once the script is running in its folder."""
        try:
            self._channel.exec_command(COMMAND_LINE)
        except CONNECTION_ERRORS:
            raise self._failure or NotStarted() from None
        self._sender = threading.Thread(target=self._send, args=(preamble, stdin), name="ssh-send", daemon=True)
        self._sender.start()
        while Record.OPEN not in self._stdout.seen:
            if Record.NO_HOME in self._stdout.seen:
                reason = f"{home or '~'!r} is not a folder that this account can enter. Check the site's path."
                raise StepFailed(Step.FOLDER, reason)
            if Record.NO_PROGRAMS in self._stdout.seen:
                raise StepFailed(
                    Step.PHP, "This login has no PHP. Ask the host for PHP 7.4 or later on the command line."
                )
            if not self._receive():
                raise self._no_shell() if self._channel.get_transport().is_active() else self._lost()

    def __iter__(self) -> Iterator[Chunk]:
        while self._chunks or not self.finished:
            if self._chunks:
                yield self._chunks.popleft()
            elif not self._receive():
                raise self._lost()

    @property
    def finished(self) -> bool:
        ended = Record.SHUT in self._stdout.seen and Record.SHUT in self._stderr.seen
        return ended and self._stdout.exit_code is not None

    @property
    def exit_code(self) -> int:
        if not self.finished or self._stdout.exit_code is None:
            raise SiteError("The command has not run to its end, so it has no exit code.")
        return self._stdout.exit_code

    def close(self) -> None:
        """End the script if it is still running, and wait for the server to report that."""
        self._closed.set()
        if self.finished:
            self._channel.status_event.wait(1)
        self._hang_up()
        if not self.finished and Record.OPEN in self._stdout.seen:
            # paramiko has no event for an exit status that comes after we closed the channel.
            deadline = time.monotonic() + ENDING_SECONDS
            transport = self._channel.get_transport()
            while self._channel.exit_status == -1 and transport.is_active() and time.monotonic() < deadline:
                time.sleep(0.01)
        if self._sender:
            self._sender.join(1)

    def _receive(self) -> bool:
        """Wait for more output. False means that none will come."""
        channel = self._channel
        while True:
            ended = channel.closed or channel.eof_received
            if self._failure:
                raise self._failure
            if channel.recv_ready() or channel.recv_stderr_ready():
                break
            if ended:
                return False
            self._doorbell.answer()
        try:
            if channel.recv_ready() and (data := self._stdout.feed(channel.recv(READ_SIZE))):
                self._chunks.append(Chunk(data))
            if channel.recv_stderr_ready() and (data := self._stderr.feed(channel.recv_stderr(READ_SIZE))):
                self._chunks.append(Chunk(data, is_stderr=True))
            if self._stdout.exit_code is not None:
                channel.shutdown_write()  # The script has ended, maybe without reading all of its input.
        except CONNECTION_ERRORS:
            return False
        return True

    def _send(self, preamble: bytes, stdin: Iterable[bytes]) -> None:
        try:
            if self._write(preamble) and all(map(self._write, stdin)):
                with suppress(*CONNECTION_ERRORS):
                    self._channel.shutdown_write()
        except BaseException as error:
            self._fail(error)

    def _write(self, data: bytes) -> bool:
        position = 0
        try:
            while position < len(data):
                if not (sent := self._channel.send(bytes(data[position : position + SEND_SIZE]))):
                    return False
                position += sent
        except CONNECTION_ERRORS:
            return False
        return True

    def _watch(self, cancelled: threading.Event, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        while not self._closed.wait(CANCEL_CHECK_SECONDS):
            if cancelled.is_set():
                return self._fail(Cancelled("The command was cancelled."))
            if time.monotonic() > deadline:
                return self._fail(SiteError(f"The command took more than {timeout:g} seconds, so it was ended."))
        return None

    def _fail(self, failure: BaseException) -> None:
        self._failure = self._failure or failure
        self._hang_up()

    def _hang_up(self) -> None:
        # paramiko would send an end of input first, and the script would take what it has for the whole.
        self._channel.eof_sent = True
        with suppress(*CONNECTION_ERRORS):
            self._channel.close()

    def _lost(self) -> SiteError:
        return SiteError("The connection was lost while the command ran. Check how far it got before running it again.")

    def _no_shell(self) -> StepFailed:
        said = " ".join((self._stdout.noise + b" " + self._stderr.noise).decode(errors="replace").split())
        quoted = f" It said: {said!r}." if said else ""
        return StepFailed(
            Step.LOGIN, f"the account logged in, but ran no command.{quoted} Ask the host for shell access."
        )
