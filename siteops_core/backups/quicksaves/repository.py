"""One environment's git repository.

It is bare and is written only with fast-import, so nothing that a site holds, be it `.git`, `.gitattributes` or
`.gitignore`, has a say in what is stored or run.
"""

import hashlib
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple, cast

import zstandard

from siteops_core.backups.quicksaves.sharing import FOLDER, Pack, SharedHistory
from siteops_core.base.checks import Unwell, check
from siteops_core.base.clock import as_unix, now
from siteops_core.base.file_store import FileStore
from siteops_core.base.installation import Installation
from siteops_core.jobs.work import Failed

FILE, EXECUTABLE = "100644", "100755"
EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
MOST_TEXT = 4_000_000
MOST_PACKS = 50
_PIECE = 1024 * 1024
_NO_GIT = "git is not installed on the worker, so there can be no quicksaves and no updates. Install it."
_OPTIONS = (
    "core.protectNTFS=false",
    "core.quotePath=false",
    "core.bigFileThreshold=16m",
    "core.fsync=committed",
    "core.compression=1",
    "fastimport.unpackLimit=0",
    "pack.threads=1",
    "pack.windowMemory=64m",
)
_DIFF = ("diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv")


class Entry(NamedTuple):
    mode: str
    object_id: str


@dataclass(frozen=True, slots=True)
class Source:
    """What to store at a path: a file on this machine, or some bytes."""

    mode: str
    content: Path | bytes


def local_repositories(installation: Installation) -> list[int]:
    found = (installation.settings.data_dir / FOLDER).glob("*.git")
    return [int(folder.stem) for folder in found if folder.stem.isdecimal()]


class Repository:
    """If the file store is a bucket, a commit that this worker lacks is fetched from there when it is asked for."""

    def __init__(self, installation: Installation, environment_id: int) -> None:
        self.folder = installation.settings.data_dir / FOLDER / f"{environment_id}.git"
        bucket = installation.part(FileStore).bucket
        self._shared = SharedHistory(bucket, environment_id) if bucket else None
        self._shared_mark, self._stamps = self.folder / "siteops-shared", self.folder / "siteops-stamps"

    def has(self, commit: str) -> bool:
        self._fetch(commit)
        return bool(self._present([commit]))

    def stamps(self, commit: str) -> dict[str, str]:
        """What the site's files looked like when they were as in this commit, if this worker saw it."""
        with suppress(FileNotFoundError, zstandard.ZstdError):
            noted_for, stamps = json.loads(zstandard.decompress(self._stamps.read_bytes()))
            return dict(stamps) if noted_for == commit else {}
        return {}

    def note_stamps(self, commit: str, stamps: Mapping[str, str]) -> None:
        self._stamps.write_bytes(zstandard.compress(json.dumps([commit, stamps]).encode()))

    def commit(self, sources: Mapping[bytes, Source | Entry], parent: str | None, stored: Mapping[bytes, Entry]) -> str:
        """Store exactly these paths. If `parent`, whose files are `stored`, has them already, it is returned."""
        changed = {
            path: each for path, each in sources.items() if path not in stored or stored[path] != _entry_of(each)
        }
        gone = stored.keys() - sources.keys()
        if parent and not changed and not gone:
            return parent
        self._initialize()
        for stale in self.folder.glob("refs/heads/*.lock"):  # The environment's lock admits one writer at a time.
            stale.unlink()
        with self._process("fast-import", "--quiet", "--force", "--done") as (commands, replies):
            commands.write(b"commit refs/heads/main\nmark :1\n")
            commands.write(b"committer SiteOps <> %d +0000\ndata 10\nQuicksave\n" % as_unix(now()))
            commands.write(b"from %b\n" % parent.encode() if parent else b"")
            commands.writelines(b"D %b\n" % _quoted(path) for path in gone)
            for path, source in changed.items():
                if isinstance(source, Entry):
                    commands.write(b"M %b %b %b\n" % (source.mode.encode(), source.object_id.encode(), _quoted(path)))
                    continue
                commands.write(b"M %b inline %b\ndata %d\n" % (source.mode.encode(), _quoted(path), _size(source)))
                commands.writelines(_pieces(source))
            commands.write(b"\nget-mark :1\ndone\n")
            commands.flush()
            return replies.readline().decode().strip()

    def share(self, history: Sequence[str]) -> None:
        """See that the bucket has these commits, of which the last is the newest."""
        if self._shared is None:
            return
        packs = self._shared.packs()
        there = {pack.commit for pack in packs}
        if history[-1] not in there:
            if len(history) > 1 and history[-2] in there and self._present([history[-2]]):
                objects = self._objects(history[-1:], without=history[-2:-1])
            else:
                objects = self._objects(self._present(history))
            self._upload(history[-1], objects, packs)
        self._shared_mark.touch()

    def share_once(self) -> None:
        if not self._shared_mark.exists() and self._present(["main"]):
            self.share(self._run("rev-list", "--reverse", "main").decode().split())

    @property
    def is_scattered(self) -> bool:
        return sum(1 for _ in self.folder.glob("objects/pack/*.pack")) > MOST_PACKS

    def keep_only(self, history: Sequence[str]) -> None:
        """Put these commits into one pack, and delete all else. Their hashes stay what they are."""
        packs = (
            self._shared.packs() if self._shared else []
        )  # One that arrives later has not been fetched, so it stays.
        self._fetch(*history)
        if not (kept := self._present(history)):
            return
        objects, before = self._objects(kept), list(self.folder.glob("objects/*/*"))
        name = (
            self._run("pack-objects", "--quiet", str(self.folder / "objects/pack/pack"), stdin=objects).decode().strip()
        )
        (self.folder / "shallow").write_text(f"{kept[0]}\n")  # So that git looks for no parent of it.
        for file in before:
            if file.stem != f"pack-{name}" and file.is_file():
                file.unlink()
        if self._shared:
            self._upload(kept[-1], objects, self._shared.packs())
            self._shared.delete(packs)

    def files(self, commit: str, *paths: bytes) -> dict[bytes, Entry]:
        """Every file, or those at and under `paths`."""
        self._fetch(commit)
        return self._list("-r", commit, "--", *paths)

    def children(self, commit: str, *folders: bytes) -> dict[bytes, Entry]:
        self._fetch(commit)
        return self._list(commit, "--", *(folder + b"/" for folder in folders))

    @contextmanager
    def reader(self) -> Iterator["Reader"]:
        with self._process("cat-file", "--batch") as (commands, replies):
            yield Reader(commands, replies)

    def changes(self, before: str | None, after: str) -> list[tuple[str, bytes]]:
        """A, M or D, with each path."""
        self._fetch(before, after)
        fields = self._run(*_DIFF, "--name-status", "-z", before or EMPTY_TREE, after).split(b"\0")[:-1]
        return [(kind.decode().replace("T", "M"), path) for kind, path in zip(fields[::2], fields[1::2], strict=True)]

    def summary(self, before: str | None, after: str) -> str:
        if before is None:
            return f"{len(self.files(after))} files changed"
        self._fetch(before, after)
        return self._run(*_DIFF, "--shortstat", before, after).decode().strip()

    def difference(self, before: str | None, after: str, path: bytes) -> bytes:
        """A unified diff, cut at `MOST_TEXT` bytes."""
        self._fetch(before, after)
        with self._process(*_DIFF, "--patch", before or EMPTY_TREE, after, "--", path) as (_, replies):
            text = replies.read(MOST_TEXT)
            cut = sum(map(len, iter(lambda: replies.read(_PIECE), b"")))
        return text + b"\n[%d more bytes are left out.]\n" % cut if cut else text

    def _initialize(self) -> None:
        """Another thread may be doing the same, so it appears whole."""
        if not (self.folder / "HEAD").exists():
            self.folder.parent.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.folder.parent) as draft:
                options = "--bare", "--quiet", "--template=", "--object-format=sha1", "--initial-branch=main"
                self._run("init", *options, f"{draft}/new")
                with suppress(OSError):
                    Path(draft, "new").rename(self.folder)

    def _present(self, commits: Sequence[str]) -> list[str]:
        if not self.folder.exists():
            return []
        answers = self._run("cat-file", "--batch-check", stdin="\n".join(commits)).splitlines()
        return [commit for commit, answer in zip(commits, answers, strict=True) if answer.split()[1] == b"commit"]

    def _fetch(self, *commits: str | None) -> None:
        wanted = list(filter(None, commits))
        if self._shared is None or self._present(wanted) == wanted:
            return None
        self._initialize()
        packs = self._shared.packs()
        present = self._present([pack.commit for pack in packs])
        lacking = [pack for pack in packs if pack.commit not in present]
        # Oldest first, so that to have a commit is to have all that it needs. A pack that unites the histories of two
        # workers is named by a commit that this one may have without the rest.
        for pack in (*lacking, *(pack for pack in packs if pack.commit in present)):
            if pack.commit in present and self._present(wanted) == wanted:
                break
            with tempfile.TemporaryFile(dir=self.folder) as file:
                if not self._shared.download(pack, file):
                    return self._fetch(*commits)
                file.seek(0)
                with self._process("index-pack", "--stdin", stdin=file) as (_, replies):
                    replies.read()
        return None

    def _objects(self, commits: Sequence[str], without: Sequence[str] = ()) -> bytes:
        """As `pack-objects` takes them."""
        listed, known = (
            self._run("rev-list", "--objects", "--no-walk", "--stdin", stdin="\n".join(each)).split(b"\n")
            if each
            else []
            for each in (commits, without)
        )
        ids = {line[:40] for line in known}
        return b"".join(line + b"\n" for line in listed if line and line[:40] not in ids)

    def _upload(self, commit: str, objects: bytes, earlier: list[Pack]) -> None:
        assert self._shared
        with tempfile.TemporaryFile(dir=self.folder) as pack:
            with self._process("pack-objects", "--quiet", "--stdout", "--window=0") as (commands, replies):
                commands.write(objects)
                commands.close()
                shutil.copyfileobj(replies, pack)
            pack.seek(0)
            self._shared.add(commit, pack, earlier)

    def _list(self, *arguments: str | bytes) -> dict[bytes, Entry]:
        entries = {}
        for line in self._run("ls-tree", "-z", *arguments).split(b"\0")[:-1]:
            about, _, path = line.partition(b"\t")
            mode, _, object_id = about.decode().split()
            entries[path] = Entry(mode, object_id)
        return entries

    def _run(self, *arguments: str | bytes, stdin: str | bytes = b"") -> bytes:
        with tempfile.TemporaryFile() as given:
            given.write(stdin.encode() if isinstance(stdin, str) else stdin)
            given.seek(0)
            with self._process(*arguments, stdin=given) as (_, replies):
                return replies.read()

    @contextmanager
    def _process(
        self, *arguments: str | bytes, stdin: IO[bytes] | None = None
    ) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        if (git := shutil.which("git")) is None:
            raise Failed(_NO_GIT)
        self.folder.parent.mkdir(exist_ok=True)
        variables = {"GIT_DIR": str(self.folder), "GIT_CONFIG_NOSYSTEM": "1", "GIT_LITERAL_PATHSPECS": "1"}
        variables |= {"GIT_ATTR_NOSYSTEM": "1", "GIT_ATTR_SOURCE": EMPTY_TREE, "PATH": os.environ.get("PATH", "")}
        if arguments[0] == "init":
            del variables["GIT_DIR"]
        command = [git, *(word for option in _OPTIONS for word in ("-c", option)), *arguments]
        with tempfile.TemporaryFile() as errors:
            pipe = subprocess.PIPE
            process = subprocess.Popen(command, stdin=stdin or pipe, stdout=pipe, stderr=errors, env=variables)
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


def _entry_of(source: Source | Entry) -> Entry:
    if isinstance(source, Entry):
        return source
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
