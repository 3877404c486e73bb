"""What a copy would take from Production: rows and uploads that were written there, and that the source lacks."""

import re
from collections import Counter
from dataclasses import dataclass, field

from siteops_core.backups.changing import FOREIGN, Change
from siteops_core.hosting.staging.baselines import Baseline, place_of
from siteops_core.hosting.staging.surveys import Side
from siteops_core.jobs.work import Failed
from siteops_core.wordpress.transfer.digests import Digests, is_order, key_of, rows_of
from siteops_core.wordpress.transfer.loading import StagedDatabase
from siteops_core.wordpress.transfer.ownership import foreign_paths
from siteops_core.wordpress.transfer.pushing import StagedFiles

_NETWORK_SITE = re.compile(r"^\d+_")
_KINDS = {"posts": "post", "comments": "comment", "users": "user"}
_OF_WORDPRESS = re.compile(
    r"(\d+_)?((post|comment|user|term|site|blog)(s|meta)?|options|links|term_(taxonomy|relationships))"
)
_GENERATED = re.compile(r"(?i)\.(css|js|map|log)$|/([^/]*[_.-])?(caches?|logs?)/")


@dataclass
class Losses:
    rows: Counter[str] = field(default_factory=Counter)
    """By table."""
    uploads: int = 0
    kinds: Counter[str] = field(default_factory=Counter)
    """The same rows, as orders, posts and so on, or else by their table."""

    @property
    def counts(self) -> dict[str, int]:
        return dict(+(self.rows + Counter(uploads=self.uploads)))

    def __str__(self) -> str:
        kinds = sorted((+(self.kinds + Counter(upload=self.uploads))).items(), key=lambda each: (" " in each[0], each))
        return ", ".join(
            re.sub(r"^\S+ \w+", r"\g<0>" + "s" * (count != 1), f"{count:,} {kind}") for kind, count in kinds
        )

    def refusal(self, target: Side, *, has_baseline: bool) -> Failed:
        why = "" if has_baseline else " No copy of it to the source is on record, so all that differs counts."
        return Failed(
            f"{target.environment.label} has newer data that would be lost: {self}.{why} Nothing was changed."
            " To leave it, send a scope or tables. To overwrite it all the same, send force: true.",
            code="newer_data",
        )


def lost_rows(losses: Losses, live: Digests, arriving: Digests, known: Baseline | None, new: StagedDatabase) -> None:
    """A row counts if it was added, changed or deleted since the baseline, and the source does not have it so too."""
    for name, table in live.tables.items():
        is_fresh_install = known is None and live.is_unused and _OF_WORDPRESS.fullmatch(name)
        if is_fresh_install or not (new.source.is_whole or name in arriving.tables):
            continue
        now, coming = Counter(rows_of(table)), Counter(rows_of(arriving.tables.get(name, b"")))
        before = Counter(rows_of(known.tables.get(name, b"") if known else b""))
        lost = list((now - (before | coming)).elements())
        if deleted := before - now:
            revived = set(map(key_of, coming)).difference(map(key_of, now))
            lost += [row for row in deleted if key_of(row) in revived]
        usual = _KINDS.get(_NETWORK_SITE.sub("", name), f"row in {new.prefix}{name}")
        losses.rows[new.prefix + name] += len(lost)
        losses.kinds.update("order" if is_order(row) else usual for row in lost)


def spare_newer_files(change: Change, files: StagedFiles, target: Side, known: Baseline | None, *, force: bool) -> int:
    """Keep a neighbour's files, and the uploads that only Production has touched. Returns how many are still lost."""
    layout, present, written = target.layout, files.present.files, files.changes.written
    foreign = set(foreign_paths(layout, files.folder, files.present, files.changes.paths))
    neighbours, newer, lost = foreign.intersection(files.changes.removed), [], 0
    for path in files.changes.paths if target.environment.is_production else ():
        place = place_of(layout, f"{files.folder}/{path}")
        before = known.files.get(place) if known else None
        now, coming = (each[path].sha256 if path in each else None for each in (present, written))
        if now == before or (now is None and coming != before):
            continue
        if path in foreign:
            neighbours |= {path} if before or not force else set()
        elif place.startswith("uploads/") and not _GENERATED.search(place):
            if not force and coming in (None, before):
                newer.append(path)
            else:
                lost += 1
    change.leave(files, neighbours, FOREIGN)
    change.leave(files, newer, "they are newer than the source's")
    return lost
