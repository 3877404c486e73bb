"""What changed in a site's software: by our updates, and by anything else that its quicksaves show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import select

from siteops_core.backups.quicksaves.history import saved
from siteops_core.backups.quicksaves.models import Quicksave
from siteops_core.base.context import Context
from siteops_core.billing.reports.periods import during, start_of
from siteops_core.sdk import Days
from siteops_core.updates.models import Update, UpdateLog
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.models import Component, Install

Key = tuple[ComponentType, str]
CORE: Key = (ComponentType.CORE, "")


@dataclass(frozen=True)
class Change:
    kind: ComponentType
    title: str
    before: str | None
    """A version. None if it was not there, as with `after`."""
    after: str | None


def updates_of(ctx: Context, environment_id: int, days: Days) -> Sequence[Update]:
    own = select(Update).join(UpdateLog).where(UpdateLog.environment_id == environment_id)
    return ctx.db.scalars(own.where(during(UpdateLog.finished_at, days)).order_by(Update.update_id)).all()


def changes_of(ctx: Context, environment_id: int, days: Days, applied: Sequence[Update]) -> list[Change]:
    """One for each component, from its first version in the period to its last."""
    changes: dict[Key, Change] = {}
    installed = select(Component.type, Component.slug, Component.title).join(Install)
    rows = ctx.db.execute(installed.where(Install.environment_id == environment_id)) if applied else ()
    titles = {CORE: "WordPress"} | {(kind, slug): title for kind, slug, title in rows}
    for update in applied:
        key = CORE if update.type is ComponentType.CORE else (update.type, update.slug)
        first = Change(update.type, titles.get(key) or update.slug, update.version_before, None)
        changes[key] = replace(changes.get(key, first), after=update.version)
    return list((changes | dict(_seen_in_quicksaves(ctx, environment_id, days))).values())


def _seen_in_quicksaves(ctx: Context, environment_id: int, days: Days) -> Iterator[tuple[Key, Change]]:
    own = select(Quicksave).filter_by(environment_id=environment_id).limit(1)
    inside, newest = own.where(during(Quicksave.created_at, days)), Quicksave.quicksave_id.desc()
    if (last := ctx.db.scalar(inside.order_by(newest))) is None:
        return
    first = ctx.db.scalar(own.where(Quicksave.created_at < start_of(days)).order_by(newest))
    first = first or ctx.db.scalars(inside.order_by(Quicksave.quicksave_id)).one()
    if first.core and last.core and first.core != last.core:
        yield CORE, Change(ComponentType.CORE, "WordPress", first.core, last.core)
    for kind in (ComponentType.PLUGIN, ComponentType.THEME):
        old, new = saved(first, kind), saved(last, kind)
        for slug, component in (old | new).items():
            before, after = (each[slug].version if slug in each else None for each in (old, new))
            if before != after:
                yield (kind, slug), Change(kind, component.title or slug, before, after)
