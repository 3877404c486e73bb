"""Run a feature's PHP on a site, in one process, leaving nothing there.

A script is a file that runs on PHP 7.4, starts with `<?php` and `namespace SiteOps;`, and defines
`main(array $arguments)`. What `main` returns is the result. It may call `folders()`, `encode_name()`, `decode_name()`
and `fail()` from `remote/`. Files are joined into one program, so they hold no `declare` and no closing tag.
"""

import base64
import json
import re
import secrets
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any

from siteops_core.base.text import storable
from siteops_core.sdk.connection import (
    DEFAULT_OUTPUT_LIMIT,
    DEFAULT_TIMEOUT,
    Finished,
    SiteConnection,
    SiteError,
    Step,
    StepFailed,
)

_REMOTE = Path(__file__).parent / "remote"
_SHARED = tuple(_REMOTE / name for name in ("disabled.php", "reply.php", "names.php", "folders.php", "boot.php"))
_OPTIONS = "-d display_errors=stderr -d log_errors=0 -d html_errors=0"
_CANNOT_BE_RUN = (126, 127)
_STEPS = (Step.PHP, Step.WORDPRESS, Step.DATABASE)
_UNSTORABLE_ESCAPE = re.compile(r"\\u(0000|[dD][89a-fA-F])")


class Boot(StrEnum):
    """How much of WordPress is loaded before `main` runs."""

    NONE = "none"
    CORE = "core"  # No plugin, must-use plugin or theme runs, so a broken one does not matter.
    FULL = "full"


@dataclass(frozen=True)
class Wrapper:
    """A shell script that runs PHP, and cleans up even if that is killed. The command follows its own arguments."""

    script: Path
    arguments: Sequence[str]


class WordPressNotFound(StepFailed):
    """The home folder holds no WordPress, or none that is configured."""


class ScriptFailed(SiteError):
    """The script turned the request down with `fail($code, $reason)`."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code = code


def php_command(connection: SiteConnection) -> str:
    return f"{shlex.quote(connection.php)} {_OPTIONS}"


def may_pass(error: StepFailed) -> bool:
    """Whether the site or its database was out of reach. One that answers with an error would only answer so again."""
    return error.step not in (Step.PHP, Step.WORDPRESS) and "WordPress is not installed" not in str(error)


def run_php(
    connection: SiteConnection,
    script: Path,
    arguments: Mapping[str, Any] | None = None,
    *,
    boot: Boot = Boot.CORE,
    includes: Sequence[Path] = (),
    timeout: float = DEFAULT_TIMEOUT,
    output_limit: int = DEFAULT_OUTPUT_LIMIT,
    wrapper: Wrapper | None = None,
) -> Any:
    """Return what the script's `main` returned, which is untrusted, or raise `StepFailed` or `ScriptFailed`."""
    files = (*includes, script)
    request = {"boot": boot, "arguments": dict(arguments or {})}
    reply = _exchange(connection, files, request, timeout, output_limit, wrapper)
    if isinstance(reply.get("mu_plugins"), str):
        # The configuration names its own must-use folder, and only a fresh process can overrule a constant.
        request |= {"mu_plugins": reply["mu_plugins"]}
        reply = _exchange(connection, files, request, timeout, output_limit, wrapper)
    return result_in(reply)


def result_in(reply: Mapping[str, Any]) -> Any:
    """The result, or the failure as an exception."""
    if "result" in reply:
        return reply["result"]
    failed, reason = str(reply.get("failed", Step.PHP)), _excerpt(str(reply.get("reason", "The result is missing.")))
    if failed == "no_wordpress":
        raise WordPressNotFound(Step.WORDPRESS, reason)
    if failed in _STEPS:
        raise StepFailed(Step(failed), reason)
    raise ScriptFailed(failed[:50], reason)


@cache
def _source(file: Path) -> bytes:
    return file.read_bytes().removeprefix(b"<?php")


def program_of(files: Sequence[Path], request: Mapping[str, Any], marker: str) -> bytes:
    """The files as one program, with no opening tag."""
    code = b"".join(map(_source, (*_SHARED, *files, _REMOTE / "run.php")))
    data = base64.b64encode(json.dumps({**request, "marker": marker}, allow_nan=False).encode())
    return b"namespace SiteOps; const REQUEST = '%b';%b" % (data, code)


def _exchange(
    connection: SiteConnection,
    files: Sequence[Path],
    request: Mapping[str, Any],
    timeout: float,
    output_limit: int,
    wrapper: Wrapper | None,
) -> dict[str, Any]:
    marker = secrets.token_hex(16)
    program = b"<?php " + program_of(files, request, marker)
    script = wrapper.script.read_text() if wrapper else f"exec {php_command(connection)}"
    arguments = [*wrapper.arguments, *shlex.split(php_command(connection))] if wrapper else []
    finished = connection.run(script, arguments=arguments, stdin=program, timeout=timeout, output_limit=output_limit)
    return reply_in(finished, marker)


def reply_in(finished: Finished, marker: str) -> dict[str, Any]:
    """What the program printed between its markers."""
    _, _, rest = finished.stdout.partition(f"<{marker}>".encode())
    payload, closed, _ = rest.partition(f"</{marker}>".encode())
    if not closed:
        raise StepFailed(Step.PHP, _why_no_result(finished))
    text = payload.decode(errors="replace")
    try:
        reply = json.loads(text, parse_constant=lambda _: None)
        reply = storable(reply) if _UNSTORABLE_ESCAPE.search(text) else reply
    except (ValueError, RecursionError):
        reply = None
    if not isinstance(reply, dict):
        raise StepFailed(Step.PHP, "The result is not valid JSON.")
    return reply


def _why_no_result(finished: Finished) -> str:
    if finished.exit_code in _CANNOT_BE_RUN:
        return (
            "There is no php command that this login can run. Install PHP 7.4 or later, "
            "or give its path in the environment's connection settings."
        )
    printed = _excerpt((finished.stderr or finished.stdout)[-2000:].decode(errors="replace"))
    ended = f"PHP ended with status {finished.exit_code} and no result. It must be version 7.4 or later."
    return f"{ended} It printed: {printed}" if printed else ended


def _excerpt(text: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text[:2000]).split())[:500]
