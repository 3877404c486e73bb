"""Finding, listing, searching and comparing quicksaves. None of it needs a worker."""

from datetime import datetime

from sqlalchemy import select

from siteops_core.backups.quicksaves.models import Quicksave
from siteops_core.backups.quicksaves.schemas import Comparison, Item, ListedQuicksave, Saved, Sighting
from siteops_core.base.context import Context
from siteops_core.base.errors import NotFound
from siteops_core.base.paging import on_page

SHORTEST_HASH = 7


def find_quicksave(ctx: Context, environment_id: int, commit: str) -> Quicksave:
    """By its hash, or by a beginning that only one has."""
    matches = Quicksave.hash.startswith(commit.lower(), autoescape=True)
    found = ctx.db.scalars(select(Quicksave).where(Quicksave.environment_id == environment_id, matches).limit(2)).all()
    if len(found) != 1 or len(commit) < SHORTEST_HASH:
        raise NotFound(f"This environment has no quicksave {commit[:64]}.")
    return found[0]


def latest_quicksave(ctx: Context, environment_id: int) -> Quicksave | None:
    of_environment = select(Quicksave).where(Quicksave.environment_id == environment_id)
    return ctx.db.scalar(of_environment.order_by(Quicksave.quicksave_id.desc()).limit(1))


def hashes_of(ctx: Context, environment_id: int) -> list[str]:
    """Oldest first."""
    hashes = select(Quicksave.hash).where(Quicksave.environment_id == environment_id)
    return list(ctx.db.scalars(hashes.order_by(Quicksave.quicksave_id)))


def previous_quicksave(ctx: Context, quicksave: Quicksave) -> Quicksave | None:
    return find_quicksave(ctx, quicksave.environment_id, quicksave.previous_hash) if quicksave.previous_hash else None


def quicksaves_of(
    ctx: Context, environment_id: int, since: datetime | None = None, until: datetime | None = None
) -> list[ListedQuicksave]:
    """Newest first. `until` itself is left out."""
    listed = select(*(getattr(Quicksave, name) for name in ListedQuicksave.model_fields))
    listed = listed.where(Quicksave.environment_id == environment_id).order_by(Quicksave.quicksave_id.desc())
    listed = listed.where(Quicksave.created_at >= since) if since else listed
    listed = listed.where(Quicksave.created_at < until) if until else listed
    return [ListedQuicksave.model_validate(row) for row in ctx.db.execute(on_page(ctx, listed))]


def saved(quicksave: Quicksave, kind: str) -> dict[str, Saved]:
    """Its plugins or its themes, by name."""
    stored = quicksave.plugins if kind == "plugin" else quicksave.themes
    return {each["name"]: Saved.model_validate(each) for each in stored}


def sightings(ctx: Context, environment_id: int, search: str) -> list[Sighting]:
    """The quicksaves in which what matches appeared, changed or went, newest first."""
    kind, field, value = search.split(":", 2)
    rows = select(Quicksave.hash, Quicksave.created_at, Quicksave.plugins if kind == "plugin" else Quicksave.themes)
    rows = rows.where(Quicksave.environment_id == environment_id).order_by(Quicksave.quicksave_id)
    found, last = [], None
    for commit, created_at, items in ctx.db.execute(rows):
        match = next((each for each in items if each[field].casefold() == value.casefold()), None)
        if match != last:
            found.append(Sighting(hash=commit, created_at=created_at, item=Item.model_validate(match) if match else ""))
        last = match
    return found[::-1]


def compare(before: Quicksave | None, after: Quicksave) -> Comparison:
    plugins, plugins_deleted = _compared(before, after, "plugin")
    themes, themes_deleted = _compared(before, after, "theme")
    return Comparison(
        core=after.core,
        core_previous=before.core if before else "",
        theme_count=after.theme_count,
        plugin_count=after.plugin_count,
        themes=themes,
        plugins=plugins,
        themes_deleted=themes_deleted,
        plugins_deleted=plugins_deleted,
        status=after.status,
        previous_created_at=before.created_at if before else None,
    )


def _compared(before: Quicksave | None, after: Quicksave, kind: str) -> tuple[list[Item], list[Item]]:
    """Those that it has, the changed ones first, and those that it has lost."""
    old, new = saved(before or after, kind), saved(after, kind)
    items = [_item(old.get(name), each) for name, each in new.items()]
    deleted = [Item.model_validate(each) for name, each in old.items() if name not in new]
    return sorted(items, key=lambda item: (not item.changed, item.name)), deleted


def _item(before: Saved | None, after: Saved) -> Item:
    item = Item.model_validate(after)
    item.changed = before != after
    if before is None:
        item.new = True
        return item
    for field in ("version", "status", "title"):
        if getattr(before, field) != getattr(after, field):
            setattr(item, f"changed_{field}", getattr(before, field))
    return item
