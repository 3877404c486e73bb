"""Running a program on the worker for as long as its task is not cancelled."""

import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from siteops_core.jobs.work import Failed, Work

LONGEST_SECONDS = 12 * 3600
_LOOK_EVERY = 0.1


@dataclass(frozen=True)
class Ended:
    exit_code: int
    output: bytes
    complaint: str


def run_program(
    work: Work,
    command: Sequence[str | Path],
    *,
    variables: Mapping[str, str] | None = None,
    folder: Path | None = None,
    stdin: IO[bytes] | None = None,
    stdout: IO[bytes] | None = None,
) -> Ended:
    """The output is returned, unless it goes to `stdout`."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            command,
            env=variables,
            cwd=folder,
            stdin=stdin or subprocess.DEVNULL,
            stdout=stdout or output,
            stderr=errors,
        )
        try:
            exit_code = _wait(work, process, Path(command[0]).name)
        finally:
            process.kill()
            process.wait()
        output.seek(0)
        errors.seek(0)
        return Ended(exit_code, output.read(), " ".join(errors.read(4000).decode(errors="replace").split()))


def _wait(work: Work, process: subprocess.Popen[bytes], name: str) -> int:
    for _ in range(int(LONGEST_SECONDS / _LOOK_EVERY)):
        try:
            return process.wait(_LOOK_EVERY)
        except subprocess.TimeoutExpired:
            work.stop_if_cancelled()
    raise Failed(f"{name} ran for {LONGEST_SECONDS // 3600} hours, so it was ended.")
