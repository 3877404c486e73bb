"""Running a program on the worker for as long as its task is not cancelled."""

import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Self

from siteops_core.base.installation import Installation
from siteops_core.jobs.work import Failed, Work

LONGEST_SECONDS = 12 * 3600
_LOOK_EVERY = 0.1


@dataclass(frozen=True)
class Ended:
    exit_code: int
    output: bytes
    complaint: str


@dataclass
class Errand:
    """In place of a job's `Work`, for a command or a recurring task. Nothing cancels it."""

    installation: Installation
    on_exit: ExitStack = field(default_factory=ExitStack)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.on_exit.close()

    def stop_if_cancelled(self) -> None:
        pass


def run_program(
    work: Work | Errand,
    command: Sequence[str | Path],
    *,
    variables: Mapping[str, str] | None = None,
    folder: Path | None = None,
    stdin: IO[bytes] | None = None,
    stdout: IO[bytes] | None = None,
    hopeless: re.Pattern[str] | None = None,
) -> Ended:
    """The output is returned, unless it goes to `stdout`. A program that says something `hopeless` is ended."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            command,
            env=variables,
            cwd=folder,
            stdin=stdin or subprocess.DEVNULL,
            stdout=stdout or output,
            stderr=errors,
        )

        def is_hopeless() -> bool:
            return bool(hopeless and hopeless.search(os.pread(errors.fileno(), 4000, 0).decode(errors="replace")))

        try:
            exit_code = _wait(work, process, Path(command[0]).name, is_hopeless)
        finally:
            process.kill()
            process.wait()
        output.seek(0)
        errors.seek(0)
        return Ended(exit_code, output.read(), " ".join(errors.read(4000).decode(errors="replace").split()))


def _wait(work: Work | Errand, process: subprocess.Popen[bytes], name: str, is_hopeless: Callable[[], bool]) -> int:
    for _ in range(int(LONGEST_SECONDS / _LOOK_EVERY)):
        try:
            return process.wait(_LOOK_EVERY)
        except subprocess.TimeoutExpired:
            work.stop_if_cancelled()
            if is_hopeless():
                process.terminate()
    raise Failed(f"{name} ran for {LONGEST_SECONDS // 3600} hours, so it was ended.")
