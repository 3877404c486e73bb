"""Run PHP on a site with a stream of frames in each direction. `remote/frames.php` is the other side.

A frame is one letter, a four-byte length and that many bytes. The site's frames follow an opening marker, and the
usual reply follows them.
"""

import itertools
import secrets
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from siteops_core.sdk.connection import Finished, SiteConnection, SiteError
from siteops_core.wordpress.php import Boot, php_command, program_of, reply_in, result_in

REMOTE = Path(__file__).parent / "remote"
PIECE = 256 * 1024
LARGEST_FRAME = 128 * 1024 * 1024
TIMEOUT = 12 * 3600.0

Frame = tuple[bytes, bytes]

_HEADER = struct.Struct(">cI")
_END = (b".", b"")
_MOST_TEXT = 4 * 1024 * 1024
# PHP would take all of standard input for the program, so it is told how much of it is.
_READ_PROGRAM = "-r 'eval(stream_get_contents(STDIN, (int) fgets(STDIN)));'"


class BadAnswer(SiteError):
    """The site sent something that our script would never send."""

    def __init__(self, what: str) -> None:
        super().__init__(f"The site sent {what}, so the transfer was ended. The site may be compromised.")


@contextmanager
def checking_answer() -> Iterator[None]:
    try:
        yield
    except ValidationError:
        raise BadAnswer("an answer of the wrong shape") from None


def stream_php(
    connection: SiteConnection,
    script: Path,
    arguments: Mapping[str, Any],
    *,
    includes: Sequence[Path] = (),
    send: Iterable[Frame] = (),
    receive: Callable[[bytes, bytes], None] | None = None,
    to_the_end: bool = False,
) -> Any:
    """As `run_php` with nothing booted. `send` is read in another thread.

    A script that runs `to_the_end` gets a few seconds more to finish when the connection is lost.
    """
    marker = secrets.token_hex(16)
    request = {"boot": Boot.NONE, "arguments": dict(arguments)}
    program = program_of((REMOTE / "frames.php", *includes, script), request, marker)
    frames = (_HEADER.pack(kind, len(body)) + body for kind, body in itertools.chain(send, [_END]))
    stdin = itertools.chain([b"%d\n%b" % (len(program), program)], frames)
    command = f"exec {php_command(connection)} {_READ_PROGRAM}"
    command = f"trap '' TERM HUP; {command}" if to_the_end else command
    reader, stderr = _Reader(f"[{marker}]".encode()), b""
    with connection.stream(command, stdin=stdin, timeout=TIMEOUT) as process, checking_answer():
        for chunk in process:
            if chunk.is_stderr:
                stderr = (stderr + chunk.data)[-2000:]
                continue
            for kind, body in reader.feed(chunk.data):
                if receive is None:
                    raise BadAnswer("data that was not asked for")
                receive(kind, body)
        return result_in(reply_in(Finished(process.exit_code, reader.text(), stderr), marker))


class _Reader:
    def __init__(self, opening: bytes) -> None:
        self._opening = opening
        self._is_open = False
        self._buffer = bytearray()

    def feed(self, data: bytes) -> Iterator[Frame]:
        buffer = self._buffer
        buffer += data
        if not self._is_open and (start := buffer.find(self._opening)) >= 0:
            self._is_open = True
            del buffer[: start + len(self._opening)]
        while self._is_at_frame() and len(buffer) >= _HEADER.size:
            kind, size = _HEADER.unpack_from(buffer)
            if size > LARGEST_FRAME:
                raise SiteError(f"The site sent a single piece of more than {LARGEST_FRAME:,} bytes.")
            end = _HEADER.size + size
            if len(buffer) < end:
                return
            body = bytes(buffer[_HEADER.size : end])
            del buffer[:end]
            yield kind, body
        if len(buffer) > _MOST_TEXT:
            raise BadAnswer("too much text")

    def text(self) -> bytes:
        """What is no frame. Half a frame is left out: it is the site's data, and could end up in a message."""
        return b"" if self._is_at_frame() else bytes(self._buffer)

    def _is_at_frame(self) -> bool:
        return self._is_open and not self._buffer.startswith(b"<")
