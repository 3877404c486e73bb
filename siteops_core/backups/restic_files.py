"""Reading a restic repository's trees, and adding trees and snapshots to it, without the restic program.

restic has no command that makes a snapshot from another one and some changed files. This follows its design document,
for formats 1 and 2. Only metadata is written here: the content of files is always stored by restic itself.
"""

import base64
import hashlib
import json
import os
import struct
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import groupby
from typing import Any, NamedTuple

import zstandard
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.poly1305 import Poly1305

from siteops_core.base.storage import Storage, StoredFile

Node = dict[str, Any]
_AS_IN_GO = {ord(character): f"\\u{ord(character):04x}" for character in "<>&\u2028\u2029"}
_FULL_PACK = 8 * 1024 * 1024
_INDEXES = "siteops_indexes"
"""In a snapshot that is written here: how the names begin of indexes that list all it needs. restic passes over it."""


class UnfitParent(Exception):
    """The earlier snapshot cannot be built on. A backup of everything can still be made."""


class LostData(UnfitParent):
    """The repository lacks some of what it once had."""


class _Place(NamedTuple):
    pack: str
    offset: int
    length: int
    is_compressed: bool


@contextmanager
def understanding() -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, LookupError, TypeError, zstandard.ZstdError) as error:
        raise UnfitParent(f"the repository could not be used directly: {error!r:.200}") from error


class ResticFiles:
    """Whatever is read is checked against its id, which is its hash. Use it in a block of `understanding`."""

    def __init__(self, storage: Storage, master_key: str) -> None:
        """`master_key` is what `restic cat masterkey` prints."""
        key = json.loads(master_key)
        self._storage = storage
        self._key, self._k, self._r = map(base64.b64decode, (key["encrypt"], key["mac"]["k"], key["mac"]["r"]))
        self._compresses = {1: False, 2: True}[json.loads(self._unsealed(storage.read("config")))["version"]]
        self._indexes: dict[str, bytes] = {}
        self._trees: dict[str, _Place] = {}
        self._pack_ends: dict[str, int] = {}
        self._waiting: dict[str, tuple[bytes, int]] = {}
        self._packs: list[Node] = []

    def read_indexes(self) -> None:
        """Those that have appeared since the last call. Only pruning and repairs take one away."""
        files = self._finished("index")
        if self._indexes.keys() - files.keys():
            raise UnfitParent("it was pruned meanwhile")
        for name in files.keys() - self._indexes.keys():
            self._indexes[name] = sealed = self._file(files[name].key)
            for pack in self._document(sealed)["packs"] or ():
                for blob in pack["blobs"]:
                    if blob["type"] == "tree":
                        self._trees[blob["id"]] = _place_of(pack["id"], blob)
                self._pack_ends[pack["id"]] = max(
                    (each["offset"] + each["length"] for each in pack["blobs"]), default=0
                )

    def require_whole(self, snapshot: Node) -> None:
        """Every pack must be there, since restic stores nothing again that an index lists.

        The snapshot's own trees are gone through only if an index has been taken away since it was written.
        """
        packs = self._finished("data")
        if any(name not in packs or packs[name].size < end for name, end in self._pack_ends.items()):
            raise LostData("files of its repository are gone or cut short")
        if _INDEXES in snapshot and set(snapshot[_INDEXES]) <= self._index_marks():
            return
        stored = {blob_id for sealed in self._indexes.values() for blob_id, _ in self._places(sealed, "data")}
        level = {snapshot["tree"]}
        while level:
            if not level <= self._trees.keys():
                raise LostData("its repository has lost some of its folders")
            trees, level = level, set()
            for node in self._nodes_of(trees):
                if node["type"] == "dir":
                    level.add(node["subtree"])
                elif not stored.issuperset(node.get("content") or ()):
                    raise LostData("its repository has lost some of its files")

    def snapshot(self, snapshot_id: str) -> Node:
        return self._document(self._file(f"snapshots/{snapshot_id}"))

    def tree(self, tree_id: str) -> list[Node]:
        return json.loads(self._blob(tree_id, self._trees[tree_id]))["nodes"] or []

    def content(self, node: Node) -> bytes:
        wanted = set(node["content"])
        places = dict(each for sealed in self._indexes.values() for each in self._places(sealed, "data", wanted))
        return b"".join(self._blob(blob_id, places[blob_id]) for blob_id in node["content"])

    def add_tree(self, nodes: list[Node]) -> str:
        """Byte for byte as restic would write it, which its own `rewrite` insists on."""
        text = json.dumps({"nodes": nodes}, ensure_ascii=False, separators=(",", ":")).translate(_AS_IN_GO)
        plain = f"{text}\n".encode()
        if (tree_id := hashlib.sha256(plain).hexdigest()) not in self._trees:
            self._waiting[tree_id] = self._sealed(zstandard.compress(plain) if self._compresses else plain), len(plain)
            if len(self._waiting) % 64 == 0 and sum(len(each) for each, _ in self._waiting.values()) > _FULL_PACK:
                self._write_pack()
        return tree_id

    def add_snapshot(self, snapshot: Node) -> str:
        """After its packs and their index, so that a snapshot never names what is not there.

        A prune that begins once it is written sees it. One that began earlier has a lock, or has left its traces.
        """
        self._write_pack()
        for pack in self._packs:
            self._write_document("index", {"packs": [pack]})
        written, self._packs = self._packs, []
        self.read_indexes()
        snapshot_id = self._write_document("snapshots", snapshot | {_INDEXES: sorted(self._index_marks())})
        try:
            if self._is_locked() or not all(self._storage.find(_pack_key(pack["id"])) for pack in written):
                raise UnfitParent("it was pruned meanwhile")
            self.read_indexes()
        except Exception:
            self.forget(snapshot_id)
            raise
        return snapshot_id

    def forget(self, snapshot_id: str) -> None:
        self._storage.delete(f"snapshots/{snapshot_id}")

    def _finished(self, folder: str) -> dict[str, StoredFile]:
        """Without the half-written files that a killed restic leaves."""
        return {file.name: file for file in self._storage.files(folder) if len(file.name) == 64}

    def _index_marks(self) -> set[str]:
        return {name[:12] for name in self._indexes}

    def _is_locked(self) -> bool:
        for file in self._finished("locks").values():
            with suppress(FileNotFoundError, ValueError):  # restic too passes over one that is empty.
                if self._document(self._file(file.key))["exclusive"]:
                    return True
        return False

    def _nodes_of(self, tree_ids: Collection[str]) -> Iterator[Node]:
        """With one request for each pack."""
        places = sorted((self._trees[each], each) for each in tree_ids)
        for pack, group in groupby(places, lambda each: each[0].pack):
            trees = list(group)
            start, last = trees[0][0].offset, trees[-1][0]
            span = self._storage.read_part(_pack_key(pack), start, last.offset + last.length - start)
            for place, tree_id in trees:
                sealed = span[place.offset - start : place.offset - start + place.length]
                yield from json.loads(self._opened(sealed, tree_id, place))["nodes"] or []

    def _write_pack(self) -> None:
        if not self._waiting:
            return
        body, header, blobs = bytearray(), bytearray(), []
        for tree_id, (sealed, size) in self._waiting.items():
            blob = {"id": tree_id, "type": "tree", "offset": len(body), "length": len(sealed)}
            blobs.append(blob | {"uncompressed_length": size} if self._compresses else blob)
            header += (
                struct.pack("<BII", 3, len(sealed), size) if self._compresses else struct.pack("<BI", 1, len(sealed))
            )
            header += bytes.fromhex(tree_id)
            body += sealed
        ending = self._sealed(bytes(header))
        pack = bytes(body) + ending + struct.pack("<I", len(ending))
        pack_id = hashlib.sha256(pack).hexdigest()
        self._storage.write(_pack_key(pack_id), pack)
        self._packs.append({"id": pack_id, "blobs": blobs})
        for blob in blobs:
            self._trees[str(blob["id"])] = _place_of(pack_id, blob)
        self._waiting = {}

    def _write_document(self, folder: str, document: Node) -> str:
        plain = json.dumps(document).encode()
        sealed = self._sealed(b"\2" + zstandard.compress(plain) if self._compresses else plain)
        self._storage.write(f"{folder}/{(name := hashlib.sha256(sealed).hexdigest())}", sealed)
        return name

    def _places(self, index: bytes, kind: str, only: Collection[str] | None = None) -> Iterator[tuple[str, _Place]]:
        for pack in self._document(index)["packs"] or ():
            for blob in pack["blobs"]:
                if blob["type"] == kind and (only is None or blob["id"] in only):
                    yield blob["id"], _place_of(pack["id"], blob)

    def _file(self, key: str) -> bytes:
        return _checked(self._storage.read(key), key.rpartition("/")[2])

    def _document(self, sealed: bytes) -> Node:
        plain = self._unsealed(sealed)
        return dict(json.loads(_decompressed(plain[1:]) if plain[:1] == b"\2" else plain))

    def _blob(self, blob_id: str, place: _Place) -> bytes:
        return self._opened(self._storage.read_part(_pack_key(place.pack), place.offset, place.length), blob_id, place)

    def _opened(self, sealed: bytes, blob_id: str, place: _Place) -> bytes:
        plain = self._unsealed(sealed)
        return _checked(_decompressed(plain) if place.is_compressed else plain, blob_id)

    def _unsealed(self, sealed: bytes) -> bytes:
        return _aes(self._key, sealed[:16], sealed[16:-16])

    def _sealed(self, plain: bytes) -> bytes:
        nonce = os.urandom(16)
        text = _aes(self._key, nonce, plain)
        return nonce + text + Poly1305.generate_tag(self._r + _aes(self._k, nonce, bytes(16)), text)


def _place_of(pack_id: str, blob: Node) -> _Place:
    return _Place(pack_id, blob["offset"], blob["length"], bool(blob.get("uncompressed_length")))


def _pack_key(pack_id: str) -> str:
    return f"data/{pack_id[:2]}/{pack_id}"


def _aes(key: bytes, nonce: bytes, data: bytes) -> bytes:
    return Cipher(algorithms.AES(key), modes.CTR(nonce)).encryptor().update(data)


def _decompressed(data: bytes) -> bytes:
    return zstandard.ZstdDecompressor().decompressobj().decompress(data)


def _checked(content: bytes, expected: str) -> bytes:
    if hashlib.sha256(content).hexdigest() != expected:
        raise ValueError(f"{expected[:8]} is damaged")
    return content
