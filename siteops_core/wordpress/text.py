"""Turn a site's bytes into text that JSON and either database can hold.

A file name is reversible: each byte that is not part of valid UTF-8 becomes U+FFFD and two upper-case hex digits, so
Latin-1 `café` reads `caf\ufffdE9`. A real U+FFFD is written as its three bytes in the same way. All other names stay
as they are. Only bytes from 0x80 are ever escaped, so decoding cannot produce a slash, a dot or a NUL.
`remote/names.php` is the other side.
"""

import re

_MARK = "\ufffd"
_NEEDS_ESCAPE = re.compile("[\ufffd\udc80-\udcff]")
_ESCAPE = re.compile(_MARK.encode() + rb"([89A-F][0-9A-F])")


def encode_name(name: bytes) -> str:
    """The text form of a file name or path."""
    if b"\0" in name:
        raise ValueError("A file name cannot hold a NUL byte.")
    return _NEEDS_ESCAPE.sub(_escape, name.decode(errors="surrogateescape"))


def decode_name(text: str) -> bytes:
    """The bytes that `encode_name` was given."""
    return _ESCAPE.sub(lambda match: bytes([int(match[1], 16)]), text.encode(errors="replace"))


def _escape(match: re.Match[str]) -> str:
    return "".join(f"{_MARK}{byte:02X}" for byte in match[0].encode(errors="surrogateescape"))
