"""One environment's git repository.

It is bare and is written only with fast-import, so nothing that a site holds, be it `.git`, `.gitattributes` or
`.gitignore`, has a say in what is stored or run.
"""

import hashlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from siteops_core.base.checks import Unwell, check
from siteops_core.base.clock import as_unix, now
from siteops_core.base.installation import Installation
from siteops_core.jobs.work import Failed

FILE, EXECUTABLE = "100644", "100755"
EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
MOST_TEXT = 4_000_000
_PIECE = 1024 * 1024
_NO_GIT = "git is not installed on the worker, so there can be no quicksaves and no updates. Install it."
_OPTIONS = (
    "core.protectNTFS=false",
    "core.quotePath=false",
    "core.bigFileThreshold=16m",
    "core.fsync=committed",
    "core.compression=1",
)
_DIFF = ("diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv")


@dataclass(frozen=True, slots=True)
class Entry:
    mode: str
    object_id: str


@dataclass(frozen=True, slots=True)
class Source:
    """What to store at a path: a file on this machine, or some bytes."""

    mode: str
    content: Path | bytes


class Repository:
    def __init__(self, installation: Installation, environment_id: int) -> None:
        self.folder = installation.settings.data_dir / "quicksaves" / f"{environment_id}.git"

    def has(self, commit: str) -> bool:
        return self.folder.exists() and self._run("cat-file", "--batch-check", stdin=commit).split()[1] == b"commit"

    def commit(self, sources: Mapping[bytes, Source], parent: str | None) -> str:
        """Store exactly these paths. If `parent` has them already, it is returned and nothing is written."""
        stored = self.files(parent) if parent else {}
        changed = {path: each for path, each in sources.items() if stored.get(path) != _entry_of(each)}
        gone = stored.keys() - sources.keys()
        if parent and not changed and not gone:
            return parent
        self._run("init", "--bare", "--quiet", "--template=", "--object-format=sha1", "--initial-branch=main")
        for stale in self.folder.glob("refs/heads/*.lock"):  # The environment's lock admits one writer at a time.
            stale.unlink()
        with self._process("fast-import", "--quiet", "--force", "--done") as (commands, replies):
            commands.write(b"commit refs/heads/main\nmark :1\n")
            commands.write(b"committer SiteOps <> %d +0000\ndata 10\nQuicksave\n" % as_unix(now()))
            commands.write(b"from %b\n" % parent.encode() if parent else b"")
            commands.writelines(b"D %b\n" % _quoted(path) for path in gone)
            for path, source in changed.items():
                commands.write(b"M %b inline %b\ndata %d\n" % (source.mode.encode(), _quoted(path), _size(source)))
                commands.writelines(_pieces(source))
            commands.write(b"\nget-mark :1\ndone\n")
            commands.flush()
            commit = replies.readline().decode().strip()
        self._run("-c", "gc.autoDetach=false", "gc", "--auto", "--quiet")
        return commit

    def files(self, commit: str, *paths: bytes) -> dict[bytes, Entry]:
        """Every file, or those at and under `paths`."""
        return self._list("-r", commit, "--", *paths)

    def children(self, commit: str, *folders: bytes) -> dict[bytes, Entry]:
        return self._list(commit, "--", *(folder + b"/" for folder in folders))

    @contextmanager
    def reader(self) -> Iterator["Reader"]:
        with self._process("cat-file", "--batch") as (commands, replies):
            yield Reader(commands, replies)

    def changes(self, before: str | None, after: str) -> list[tuple[str, bytes]]:
        """A, M or D, with each path."""
        fields = self._run(*_DIFF, "--name-status", "-z", before or EMPTY_TREE, after).split(b"\0")[:-1]
        return [(kind.decode().replace("T", "M"), path) for kind, path in zip(fields[::2], fields[1::2], strict=True)]

    def summary(self, before: str | None, after: str) -> str:
        if before is None:
            return f"{len(self.files(after))} files changed"
        return self._run(*_DIFF, "--shortstat", before, after).decode().strip()

    def difference(self, before: str | None, after: str, path: bytes) -> bytes:
        """A unified diff, cut at `MOST_TEXT` bytes."""
        with self._process(*_DIFF, "--patch", before or EMPTY_TREE, after, "--", path) as (_, replies):
            text = replies.read(MOST_TEXT)
            cut = sum(map(len, iter(lambda: replies.read(_PIECE), b"")))
        return text + b"\n[%d more bytes are left out.]\n" % cut if cut else text

    def _list(self, *arguments: str | bytes) -> dict[bytes, Entry]:
        entries = {}
        for line in self._run("ls-tree", "-z", *arguments).split(b"\0")[:-1]:
            about, _, path = line.partition(b"\t")
            mode, _, object_id = about.decode().split()
            entries[path] = Entry(mode, object_id)
        return entries

    def _run(self, *arguments: str | bytes, stdin: str = "") -> bytes:
        with self._process(*arguments) as (commands, replies):
            commands.write(stdin.encode())
            commands.close()
            return replies.read()

    @contextmanager
    def _process(self, *arguments: str | bytes) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        if (git := shutil.which("git")) is None:
            raise Failed(_NO_GIT)
        self.folder.parent.mkdir(exist_ok=True)
        variables = {"GIT_DIR": str(self.folder), "GIT_CONFIG_NOSYSTEM": "1", "GIT_LITERAL_PATHSPECS": "1"}
        variables |= {"GIT_ATTR_NOSYSTEM": "1", "GIT_ATTR_SOURCE": EMPTY_TREE, "PATH": os.environ.get("PATH", "")}
        command = [git, *(word for option in _OPTIONS for word in ("-c", option)), *arguments]
        with tempfile.TemporaryFile() as errors:
            pipe = subprocess.PIPE
            process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors, env=variables)
            with suppress(BrokenPipeError), process:
                yield cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
            if process.returncode:
                errors.seek(0)
                raise Failed(f"git failed on the worker: {errors.read(500).decode(errors='replace').strip()}")


class Reader:
    """Reads many stored files through one process, one after another."""

    def __init__(self, commands: IO[bytes], replies: IO[bytes]) -> None:
        self._commands, self._replies = commands, replies

    def read(self, entry: Entry) -> Iterator[bytes]:
        self._commands.write(entry.object_id.encode() + b"\n")
        self._commands.flush()
        header = self._replies.readline().split()
        left = int(header[2]) if len(header) == 3 else -1
        while left > 0 and (piece := self._replies.read(min(left, _PIECE))):
            left -= len(piece)
            yield piece
        if left:
            raise Failed(f"The quicksave repository on the worker is damaged: {entry.object_id} cannot be read.")
        self._replies.read(1)


def _size(source: Source) -> int:
    return len(source.content) if isinstance(source.content, bytes) else source.content.stat().st_size


def _pieces(source: Source) -> Iterable[bytes]:
    if isinstance(source.content, bytes):
        yield source.content
        return
    with source.content.open("rb") as file:
        yield from iter(lambda: file.read(_PIECE), b"")


def _entry_of(source: Source) -> Entry:
    digest = hashlib.sha1(b"blob %d\0" % _size(source), usedforsecurity=False)
    for piece in _pieces(source):
        digest.update(piece)
    return Entry(source.mode, digest.hexdigest())


def _quoted(path: bytes) -> bytes:
    return b'"%b"' % path.replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")


@check("git")
def check_git(installation: Installation) -> str:
    if (git := shutil.which("git")) is None:
        raise Unwell(_NO_GIT)
    return f"found at {git}."
