"""Listing a folder on a site, and refusing any listing that could not be true."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from siteops_core.sdk import SiteConnection, SiteError
from siteops_core.wordpress.text import decode_name, encode_name
from siteops_core.wordpress.transfer.frames import REMOTE, BadAnswer, stream_php
from siteops_core.wordpress.transfer.trees import File, Manifest, Selection, is_safe, parent_of

MOST_ENTRIES = 2_000_000
MOST_BYTES = 400_000_000

_Number = Annotated[int, Field(ge=0, lt=2**62)]
_Text = Annotated[str, Field(max_length=12_288, pattern=r"^[^\x00]*$")]
_Kind = Literal["file", "folder", "link", "unreadable", "excluded"]
_ENTRIES = TypeAdapter(list[tuple[_Kind, _Text, _Number, _Number, Annotated[int, Field(ge=0, lt=2**33)], _Text]])


@dataclass
class Listing(Manifest):
    stamps: dict[str, str] = field(default_factory=dict)
    """Without hashes: something that differs whenever the file was written. Empty if it was written just now."""
    exists: bool = True


def list_folder(connection: SiteConnection, folder: str, selection: Selection, *, hashes: bool) -> Listing:
    listing = Listing()
    entries = size_so_far = 0

    def receive(_: bytes, body: bytes) -> None:
        nonlocal entries, size_so_far
        batch = _ENTRIES.validate_json(body)
        entries, size_so_far = entries + len(batch), size_so_far + len(body)
        if entries > MOST_ENTRIES or size_so_far > MOST_BYTES:
            raise SiteError(f"{folder} has too many files: the limit is {MOST_ENTRIES:,}. Remove or exclude some.")
        for kind, path, size, mode, mtime, detail in batch:
            _check(listing, selection, kind, path)
            if kind == "file":
                listing.files[path] = File(size, mode & 0o7777, mtime, detail if hashes else "")
                if not hashes:
                    listing.stamps[path] = detail
            elif kind == "folder":
                listing.folders[path] = mode & 0o7777
            elif kind == "link":
                listing.links[path] = detail
            elif kind == "excluded":
                listing.excluded.append(path)
            else:
                listing.unreadable.append(path)

    arguments = {"folder": folder, "hashes": hashes, **vars(selection)}
    listing.exists = bool(stream_php(connection, REMOTE / "list.php", arguments, receive=receive))
    return listing


def _check(listing: Listing, selection: Selection, kind: _Kind, path: str) -> None:
    is_canonical = path.isascii() or encode_name(decode_name(path)) == path
    is_placed = not (parent := parent_of(path)) or parent in listing.folders
    is_new = path not in listing.files and path not in listing.folders
    is_wanted = selection.holds(path) or (kind != "file" and selection.leads_to(path))
    is_wanted = path in selection.exclude if kind == "excluded" else is_wanted
    if not (is_safe(path) and is_canonical and is_placed and is_new and is_wanted):
        raise BadAnswer(f"the path {path[:200]!r}, which does not belong in the listing")
