"""Making a whole snapshot out of the last one and a snapshot of what has changed since.

Only the folders that hold a change are read and written. All others are the last snapshot's own trees.
"""

import codecs
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from siteops_core.backups.restic_files import Node, ResticFiles, UnfitParent
from siteops_core.wordpress.text import encode_name
from siteops_core.wordpress.transfer.pulling import local_mode
from siteops_core.wordpress.transfer.trees import Manifest, parent_of

_ESCAPE = re.compile(rb"\\(?:u(....)|U(.{8})|x..|.)")


def changed_folders(old: Manifest, new: Manifest) -> set[str]:
    """Those of `new` that must be in the snapshot of changes, because they or their own entries differ."""
    files = (path for path, file in new.files.items() if old.files.get(path) != file)
    gone = (old.files.keys() - new.files.keys()) | (old.folders.keys() - new.folders.keys())
    folders = {path for path, mode in new.folders.items() if old.folders.get(path) != mode}
    return folders | (set(map(parent_of, (*files, *gone))) & new.folders.keys())


def graft(
    files: ResticFiles, parent_id: str, changes_id: str, manifests: Mapping[str, Manifest], tags: Sequence[str]
) -> str:
    """Returns the new snapshot's id. `manifests` say, by part, what it must hold."""
    files.read_indexes()
    changes = files.snapshot(changes_id)
    earlier = {node["name"]: node for node in files.tree(files.snapshot(parent_id)["tree"])}
    top = files.tree(changes["tree"])
    for node in top:
        if (manifest := manifests.get(node["name"])) is not None:
            node["subtree"] = _Part(files, manifest).merged("", earlier.get(node["name"]), node)
    changes.pop("summary", None)  # It counts only the changes.
    return files.add_snapshot(changes | {"tree": files.add_tree(top), "parent": parent_id, "tags": list(tags)})


class _Part:
    def __init__(self, files: ResticFiles, manifest: Manifest) -> None:
        self._files, self._manifest = files, manifest
        self._entries = Counter(map(parent_of, (*manifest.files, *manifest.folders)))

    def merged(self, folder: str, earlier: Node | None, changed: Node) -> str:
        old, new, nodes = self._inside(earlier), self._inside(changed), []
        for name, node in sorted((old | new).items()):
            path = f"{folder}/{encode_name(name)}".removeprefix("/")
            if node["type"] == "dir" and path in self._manifest.folders:
                if name in new:
                    node["subtree"] = self.merged(path, old.get(name), node)
                nodes.append(node)
            elif (file := self._manifest.files.get(path)) and (node["type"], node.get("size", 0)) == (
                "file",
                file.size,
            ):
                node["mode"] = local_mode(file.mode)
                if datetime.fromisoformat(node["mtime"]).timestamp() != file.mtime:
                    node["mtime"] = node["atime"] = f"{datetime.fromtimestamp(file.mtime, UTC):%Y-%m-%dT%H:%M:%SZ}"
                nodes.append(node)
        if len(nodes) != self._entries[folder]:
            raise UnfitParent(f"it does not hold what its list says of /{folder}")
        return self._files.add_tree(nodes)

    def _inside(self, node: Node | None) -> dict[bytes, Node]:
        nodes = self._files.tree(node["subtree"]) if node and node["type"] == "dir" else []
        return {_ESCAPE.sub(_unescaped, each["name"].encode()): each for each in nodes}


def _unescaped(escape: re.Match[bytes]) -> bytes:
    """restic writes a name as Go quotes a string."""
    if digits := escape[1] or escape[2]:
        return chr(int(digits, 16)).encode()
    return codecs.decode(escape[0], "unicode_escape").encode("latin-1")
