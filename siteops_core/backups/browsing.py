"""Looking into a backup: its tree of files, and one file's bytes. Neither waits for a lock."""

import posixpath
from collections import deque

from pydantic import BaseModel

from siteops_core.backups.contents import Contents, shown_path
from siteops_core.backups.extracting import load_backup, read_contents
from siteops_core.backups.links import temporary_key
from siteops_core.backups.restic import Restic
from siteops_core.backups.schemas import Node, Tree
from siteops_core.base.file_store import FileStore
from siteops_core.jobs.models import Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.work import Failed, Work
from siteops_core.wordpress.transfer.trees import ancestors_of, on_local_disk, parent_of

MOST_NODES = 50_000
LARGEST_PREVIEW = 32 * 1024 * 1024


class Preview(BaseModel):
    backup_id: str
    path: str


def tree_key(backup_id: str) -> str:
    return temporary_key("files.json", backup_id)


@operation("list-backup", lane=Lane.LOOKUP, locks=[], repeatable=True)
def list_backup(work: Work, backup_id: str) -> None:
    tree = tree_of(read_contents(work, load_backup(work, work.environment, backup_id)))
    with on_local_disk(), work.installation.part(FileStore).writing(tree_key(backup_id)) as file:
        file.write(tree.model_dump_json().encode())


@operation("preview-backup-file", lane=Lane.LOOKUP, locks=[], repeatable=True)
def preview_file(work: Work, preview: Preview) -> str:
    backup = load_backup(work, work.environment, preview.backup_id)
    contents = read_contents(work, backup)
    saved = next((file for path, file in contents.files() if path == preview.path), None)
    if saved is None:
        raise Failed(f"The backup holds no file {preview.path}.", code="not_found")
    if saved.size > LARGEST_PREVIEW:
        raise Failed(f"A preview is at most {LARGEST_PREVIEW:,} bytes. Use backup_download.", code="too_large")
    key = temporary_key("preview")
    with on_local_disk(), work.installation.part(FileStore).writing(key) as file:
        Restic(work, backup.repository).read(backup.backup_id, contents.stored_path(preview.path), file)
    return key


def tree_of(contents: Contents) -> Tree:
    """Level by level, so that what a very large site leaves out is its deepest and largest folders."""
    folders = [shown_path(name, path) for name, part in contents.parts.items() for path in ("", *part.manifest.folders)]
    totals = {folder: [0, 0] for folder in ("", *folders)}
    inside: dict[str, list[tuple[str, int | None]]] = {folder: [] for folder in totals}
    for folder in filter(None, totals):
        inside[parent_of(folder)].append((folder, None))
    for path, file in contents.files():
        inside[parent_of(path)].append((path, file.size))
        for folder in ancestors_of(path):
            totals[folder][0] += 1
            totals[folder][1] += file.size

    def node(path: str, size: int | None) -> Node:
        name = posixpath.basename(path)
        if size is None:
            return Node(name=name, path=f"/{path}", type="dir", count=totals[path][0], size=totals[path][1])
        return Node(name=name, path=f"/{path}", type="file", count=1, size=size, ext=posixpath.splitext(name)[1][1:])

    root, room, omitted = node("", None), MOST_NODES, False
    waiting = deque([root])
    while waiting:
        parent = waiting.popleft()
        entries = inside[parent.path[1:]]
        if len(entries) > room:
            omitted = True
            continue
        room -= len(entries)
        parent.children = [node(*each) for each in sorted(entries, key=lambda each: (each[1] is not None, each[0]))]
        waiting.extend(child for child in parent.children if child.type == "dir")
    return Tree(omitted=omitted, files=root.children or [])
