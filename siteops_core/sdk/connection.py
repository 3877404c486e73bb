"""The way an operation reaches a site: run a script there, stream its output, put and get files."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import StrEnum

DEFAULT_TIMEOUT = 300.0
DEFAULT_OUTPUT_LIMIT = 32 * 1024 * 1024


class Step(StrEnum):
    """What has to work, in order, before a site can be read."""

    NAME_LOOKUP = "name lookup"
    PORT = "port"
    HOST_KEY = "host key"
    LOGIN = "login"
    FOLDER = "folder"
    PHP = "PHP"
    WORDPRESS = "WordPress"
    DATABASE = "database"


class SiteError(Exception):
    """Work on a site failed. The message is shown to the user, so it holds no secret."""


class StepFailed(SiteError):
    """The site could not be reached or read, and this is the step that failed."""

    def __init__(self, step: Step, reason: str) -> None:
        super().__init__(f"Failed at the {step} step: {reason}")
        self.step = step
        self.reason = reason


class Cancelled(SiteError):
    """The job was cancelled, and the remote process has been ended."""


@dataclass(frozen=True, slots=True)
class Chunk:
    """Some bytes that a remote process printed."""

    data: bytes
    is_stderr: bool = False


@dataclass(frozen=True, slots=True)
class Finished:
    """A remote process that ran to its end."""

    exit_code: int
    stdout: bytes
    stderr: bytes


class RemoteProcess(ABC):
    """A running script. Iterate for its output; `exit_code` is known once the output has ended."""

    @abstractmethod
    def __iter__(self) -> Iterator[Chunk]: ...

    @property
    @abstractmethod
    def exit_code(self) -> int: ...


class SiteConnection(ABC):
    """An open line to one environment.

    Scripts run in the environment's home folder with the site's variables. Neither a script nor its arguments appear
    in the server's process list, and whatever the login prints by itself is dropped.
    """

    @property
    def php(self) -> str:
        """The name or path of the PHP program to run there."""
        return "php"

    @abstractmethod
    def stream(
        self,
        script: str,
        *,
        arguments: Sequence[str] = (),
        stdin: bytes | Iterable[bytes] = b"",
        timeout: float = DEFAULT_TIMEOUT,
    ) -> AbstractContextManager[RemoteProcess]:
        """Start a shell script, with `arguments` as `$1`, `$2` and so on. Leaving the block early ends it."""

    @abstractmethod
    def put(self, path: str, content: bytes | Iterable[bytes], *, mode: int = 0o644) -> None:
        """Write a file whole or not at all. A relative path starts at the home folder."""

    @abstractmethod
    def get(self, path: str) -> Iterator[bytes]:
        """Read a file in pieces."""

    def run(
        self,
        script: str,
        *,
        arguments: Sequence[str] = (),
        stdin: bytes | Iterable[bytes] = b"",
        timeout: float = DEFAULT_TIMEOUT,
        output_limit: int = DEFAULT_OUTPUT_LIMIT,
    ) -> Finished:
        """Run a shell script to its end. One that prints more than `output_limit` bytes is ended, with an error."""
        stdout, stderr = bytearray(), bytearray()
        with self.stream(script, arguments=arguments, stdin=stdin, timeout=timeout) as process:
            for chunk in process:
                (stderr if chunk.is_stderr else stdout).extend(chunk.data)
                if len(stdout) + len(stderr) > output_limit:
                    raise SiteError(f"The site printed more than {output_limit:,} bytes, so the command was ended.")
            return Finished(process.exit_code, bytes(stdout), bytes(stderr))
