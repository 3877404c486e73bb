"""What is sent to start a script, and how its output is told from everything else.

The command line only reads a line and evaluates it. The first line of input is `remote/supervise.sh`, which starts
a second shell that does the same. The second line is `remote/start.sh` with the script and its data. All that follows
is the script's input: a shell's `read` takes nothing beyond its line.

Both output channels carry records among the data: a random marker, then four characters.
"""

import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from functools import cache
from pathlib import Path

from siteops_core.sdk.connection import SiteError

_READER = 'IFS= read -r siteops_line && eval "$siteops_line"'
# csh and fish read this as sh does: it has no newline, backslash or exclamation mark.
COMMAND_LINE = f"exec sh -c '{_READER}'"

_VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_RECORD_SIZE = 4
_NOISE_KEPT = 300


class Record(bytes, Enum):
    """Besides these there are the heartbeat, `beat`, and the exit code, as in `=007`."""

    OPEN = b"open"
    SHUT = b"shut"
    NO_HOME = b"home"
    NO_PROGRAMS = b"bare"


def new_marker() -> str:
    # Output that ends like the start of a marker has to be held back, so it starts with a byte that text lacks.
    return "\x1e" + secrets.token_hex(16)


@cache
def remote_script(name: str) -> str:
    """A file of `remote/`, without comments and indentation: the server reads it byte by byte."""
    lines = map(str.strip, (Path(__file__).with_name("remote") / name).read_text("utf-8").splitlines())
    return "\n".join(line for line in lines if line and not line.startswith(("#", "//", "<?php")))


def preamble(
    marker: str, script: str, arguments: Sequence[str], home: str, variables: Mapping[str, str], php: str
) -> bytes:
    """The two lines that come before the script's input."""
    for name in variables:
        if not _VARIABLE_NAME.fullmatch(name):
            raise SiteError(f"{name!r} cannot be the name of a variable. Use letters, digits and underscores.")
    folder = "" if home == "~" else re.sub(r"^~/+", "", home)
    words = [marker, folder, script, *(f"{name}={value}" for name, value in variables.items()), "--", *arguments]
    if any("\0" in word for word in (*words, php)):
        raise SiteError("A script, argument, variable or folder name cannot hold a NUL byte.")
    names = f"siteops_marker={_quote(marker)} siteops_reader={_quote(_READER)} siteops_php={_quote(php)}"
    lines = _line(names, *map(_evaluate, ("php_candidates.sh", "stand_ins.sh", "supervise.sh")))
    # Evaluated here and not in start.sh, the script's errors carry its own line numbers.
    lines += _line(f"set -- {' '.join(map(_quote, words))}", _evaluate("start.sh"), 'eval "$siteops_script"')
    try:
        return lines.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        raise SiteError("A script, argument, variable or folder name is not valid Unicode.") from None


def _line(*commands: str) -> str:
    # A new shell's IFS is a space, a tab and a newline.
    return "; ".join(["siteops_newline=${IFS#??}", *commands]) + "\n"


def _evaluate(script_name: str) -> str:
    return f"eval {_quote(remote_script(script_name))}"


def _quote(text: str) -> str:
    return "'" + text.replace("'", "'\\''").replace("\n", "'\"$siteops_newline\"'") + "'"


class OutputFilter:
    """Takes the records out of one channel, and passes on what lies between `open` and `shut`."""

    def __init__(self, marker: str) -> None:
        self._marker = marker.encode()
        self._held = b""
        self.seen: set[Record] = set()
        self.exit_code: int | None = None
        self.noise = b""

    def feed(self, data: bytes) -> bytes:
        output = []
        for piece in self._between_records(self._held + data):
            if Record.OPEN not in self.seen:
                self.noise = (self.noise + piece)[-_NOISE_KEPT:]
            elif Record.SHUT not in self.seen:
                output.append(piece)
        return b"".join(output)

    def _between_records(self, data: bytes) -> Iterator[bytes]:
        start = 0
        while (found := data.find(self._marker, start)) >= 0:
            end = found + len(self._marker) + _RECORD_SIZE
            if end > len(data):
                break
            yield data[start:found]
            self._note(data[end - _RECORD_SIZE : end])
            start = end
        else:
            found = data.rfind(self._marker[:1], max(start, len(data) - len(self._marker)))
            if found < 0 or not self._marker.startswith(data[found:]):
                found = len(data)
        yield data[start:found]
        self._held = data[found:]

    def _note(self, record: bytes) -> None:
        if record.startswith(b"=") and record[1:].isdigit():
            self.exit_code = int(record[1:])
        self.seen.update(known for known in Record if known == record)
