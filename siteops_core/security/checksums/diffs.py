"""An installed plugin against the directory's build of the same version."""

import hashlib
import os
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ValidationError

from siteops_core.base.clock import now
from siteops_core.jobs.models import Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.work import Failed, Work
from siteops_core.security.checksums.reading import LARGEST_FILE, REMOTE, ReadFile, read_files
from siteops_core.updates.packages import package_for
from siteops_core.updates.schemas import Release
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.collector import FILE_READERS
from siteops_core.wordpress.inventory.readings import FilePath, Sha256, Text
from siteops_core.wordpress.inventory.verification import NEVER_HASHED, updates_from_elsewhere
from siteops_core.wordpress.php import run_php
from siteops_core.wordpress.results import checked

MOST_FILES, LONGEST_DIFF = 200, 2_000_000


class _Installed(BaseModel):
    version: Text = ""
    update_uri: Text = ""
    files: dict[FilePath, Sha256 | None]


class Difference(BaseModel):
    version: str
    diff: str


@operation("plugin-diff", lane=Lane.COMMAND, locks=[], repeatable=True)
def compare_plugin(work: Work, slug: str) -> Difference:
    reply = run_php(work.connection, REMOTE / "plugin.php", {"slug": slug}, includes=FILE_READERS)
    installed = checked(_Installed, reply)
    package = package_for(work, _release(slug, installed), f"diffs of {now().date()}")
    with zipfile.ZipFile(package.path) as archive:
        official = {
            each.filename.partition("/")[2]: each
            for each in archive.infolist()
            if not each.is_dir() and not NEVER_HASHED.search(each.filename)
        }
        hashes = {path: _sha256(archive, member) for path, member in official.items()}
        paths = sorted({path for path, _ in hashes.items() ^ installed.files.items()})
        diff = ""
        for shown, part in enumerate(_parts(work, slug, paths, archive, official, installed), 1):
            diff += part
            if len(diff) > LONGEST_DIFF or (shown == MOST_FILES and len(paths) > shown):
                diff = f"{diff[:LONGEST_DIFF]}\n[Cut short in file {shown:,} of the {len(paths):,} that differ.]\n"
                break
    return Difference(version=installed.version, diff=diff)


def _release(slug: str, installed: _Installed) -> Release:
    if updates_from_elsewhere(installed.update_uri):
        raise Failed(f"{slug} does not come from wordpress.org, so there is nothing to compare it with.")
    try:
        return Release(type=ComponentType.PLUGIN, slug=slug, version=installed.version or "?")
    except ValidationError:
        raise Failed(f"{slug} does not say which version it is, so there is nothing to compare it with.") from None


def _sha256(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> str:
    digest = hashlib.sha256()
    with archive.open(member) as file:
        while piece := file.read(1024 * 1024):
            digest.update(piece)
    return digest.hexdigest()


def _parts(
    work: Work,
    slug: str,
    paths: list[str],
    archive: zipfile.ZipFile,
    official: dict[str, zipfile.ZipInfo],
    installed: _Installed,
) -> Iterator[str]:
    wanted = paths[:MOST_FILES]
    contents = read_files(work.connection, [f"wp-content/plugins/{slug}/{path}" for path in wanted])
    for path, found in zip(wanted, contents, strict=True):
        name = path if path.isprintable() else ascii(path)  # A line break in it could pass for another file's header.
        member = official.get(path)
        before = f"a/{name}" if member else "/dev/null"
        after = f"b/{name}" if path in installed.files else "/dev/null"
        yield f"--- {before}\n+++ {after}\n{_change(archive, member, found, is_there=path in installed.files)}"


def _change(archive: zipfile.ZipFile, member: zipfile.ZipInfo | None, found: ReadFile | None, *, is_there: bool) -> str:
    if is_there and found is None:
        return "[This login may not read the file.]\n"
    if (found and not found.is_whole) or (member and member.file_size > LARGEST_FILE):
        return "[The file is too large to compare.]\n"
    old, new = archive.read(member) if member else b"", found.content if found else b""
    # A NUL byte alone must not hide a change, as PHP runs such a file all the same.
    if b"\0" in old + new and b"<?php" not in new and b"<?=" not in new:
        return "[The file is binary.]\n"
    return _hunks(old, new)


def _hunks(old: bytes, new: bytes) -> str:
    """By git, since difflib can be made to take hours."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "old").write_bytes(old)
        Path(folder, "new").write_bytes(new)
        alone = {"PATH": os.environ.get("PATH", ""), "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", "diff", "--no-index", "--text", "old", "new"]
        printed = subprocess.run(command, cwd=folder, env=alone, capture_output=True, timeout=60)
    if printed.returncode > 1:
        raise Failed(f"git could not compare the files: {printed.stderr.decode(errors='replace')[:300]}")
    _, start, hunks = printed.stdout.partition(b"\n@@")
    return (start[1:] + hunks).decode(errors="replace").replace("\0", "\ufffd")
