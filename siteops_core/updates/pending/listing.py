"""The list of what is pending, with what can expect no update and the sites that could not be asked."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from json.encoder import encode_basestring as quoted
from operator import attrgetter
from typing import NamedTuple

from pydantic_core import to_json
from sqlalchemy import func, select

from siteops_core.base.context import Context
from siteops_core.base.paging import cut_to_page
from siteops_core.base.web.replies import JsonItems
from siteops_core.sites.models import Environment
from siteops_core.updates.fixes import Advisory
from siteops_core.updates.models import Neglected, Survey
from siteops_core.updates.pending.schemas import Blocker, Fix, State
from siteops_core.updates.pending.standing import Group, Key, Pending, Standing
from siteops_core.updates.rollouts.models import Origin, Rollout, Status
from siteops_core.updates.rollouts.reading import visible
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.models import Component, Install

NOT_ASKED_YET = "It has not been asked yet. Its next sync will do so."
_RANK = {state: rank for rank, state in enumerate(State)}
_STUCK = {Blocker.HELD, Blocker.NO_PACKAGE, Blocker.FAILED_HERE, Blocker.APPROVAL}
_UNDER_WAY = (Status.RUNNING, Status.PAUSED, Status.HALTED)
_blocker_of = attrgetter("blocked_by")


class Entry(NamedTuple):
    type: ComponentType | None
    slug: str
    title: str
    version: str | None
    state: State
    groups: Sequence[Group]
    fixes: Sequence[Advisory] = ()
    is_urgent: bool = False
    rollout_id: int | None = None
    hold_id: int | None = None

    @property
    def name(self) -> str:
        return f"{self.title} {self.version or ''}".strip()

    def count(self, *blockers: Blocker) -> int:
        """Its environments, or those that one of these blocks."""
        return sum(len(each.environment_ids) for each in self.groups if not blockers or each.blocked_by in blockers)


class _Rollout(NamedTuple):
    status: Status
    shown_id: int | None


def entries_of(ctx: Context, standing: Standing) -> list[Entry]:
    rollouts = _rollouts(ctx)
    releases = [_entry(each, rollouts.get(each.key)) for each in standing.releases()]
    entries = [*releases, *_neglected(ctx, standing), *_unchecked(ctx, standing)]
    return sorted(entries, key=lambda each: (not each.is_urgent, _RANK[each.state], not each.fixes, each.slug))


def pending_updates(ctx: Context) -> JsonItems:
    """Each as the JSON of a `PendingUpdate`. Models for a whole fleet's environments would take ten times as long."""
    standing, items = Standing(ctx), JsonItems()
    heads = {each: f'{{"environment_id":{each},"site_id":{site_id},' for each, site_id in standing.site_ids.items()}
    head_of, tail_of, written = heads.__getitem__, cache(_tail), cache(_members)
    for entry in cut_to_page(ctx, entries_of(ctx, standing)):
        kind, slug, title, version, state, groups, fixes, is_urgent, rollout_id, hold_id = entry
        listed = []
        for installed, blocked_by, detail, environment_ids in groups:
            tail = tail_of(installed, blocked_by, detail)
            listed.append(tail.join(map(head_of, environment_ids)) + tail)
        names = f'"slug":{quoted(slug)},"title":{quoted(title)}'
        facts = written(kind, version, state, is_urgent, needs_a_person(entry), rollout_id, hold_id)
        fixed = to_json([_shown(each) for each in fixes]).decode() if fixes else "[]"
        items.append(f'{{{names},{facts},"fixes":{fixed},"environments":[{"".join(listed)[:-1]}]}}')
    return items


def _members(*values: object) -> str:
    names = ("type", "version", "state", "is_urgent", "needs_you", "rollout_id", "hold_id")
    return to_json(dict(zip(names, values, strict=True))).decode()[1:-1]


def _tail(installed: str, blocked_by: Blocker | None, detail: str) -> str:
    """The end of an environment's object, with the comma after it."""
    facts = {"installed": installed, "blocked_by": blocked_by} | ({"detail": detail} if detail else {})
    return f"{to_json(facts).decode()[1:]},"


def _shown(fix: Advisory) -> dict[str, object]:
    return {name: getattr(fix, name) for name in Fix.model_fields}


def _entry(release: Pending, rollout: _Rollout | None) -> Entry:
    blockers, fixes = frozenset(map(_blocker_of, release.groups)), release.fixes if release.advisories else ()
    state = _state(blockers, rollout.status if rollout else None)
    is_urgent = bool(fixes) and (state is State.STOPPED or not blockers.isdisjoint(_STUCK))
    is_held = release.holds and Blocker.HELD in blockers
    ids = rollout.shown_id if rollout else None, release.holds[0].hold_id if is_held else None
    return Entry(
        release.type, release.slug, release.title, release.version, state, release.groups, fixes, is_urgent, *ids
    )


@cache
def _state(blockers: frozenset[Blocker | None], rollout: Status | None) -> State:
    if rollout is Status.RUNNING:
        return State.ROLLING_OUT
    if None in blockers:
        return State.STOPPED if rollout else State.AVAILABLE
    if Blocker.HELD in blockers:
        return State.HELD
    if Blocker.APPROVAL in blockers:
        return State.NEEDS_APPROVAL
    if Blocker.NO_PACKAGE in blockers:
        return State.NO_PACKAGE
    return State.BLOCKED if blockers.isdisjoint((Blocker.WAITING, Blocker.WINDOW)) else State.WAITING


def _rollouts(ctx: Context) -> dict[Key, _Rollout]:
    """For each release, the one that is running, or else the last that keeps it from going on."""
    is_scheduled = Rollout.origin == Origin.SCHEDULE
    wanted = select(
        Rollout.type, Rollout.slug, Rollout.version, Rollout.status, Rollout.rollout_id, visible(ctx.caller)
    )
    matters = Rollout.status.in_(_UNDER_WAY) | (is_scheduled & (Rollout.status == Status.CANCELLED))
    rows = ctx.db.execute(
        wanted.where(matters, is_scheduled | visible(ctx.caller)).order_by(
            Rollout.status == Status.RUNNING, Rollout.rollout_id
        )
    )
    return {
        (kind, slug, version or ""): _Rollout(status, rollout_id if is_shown else None)
        for kind, slug, version, status, rollout_id, is_shown in rows
    }


def _neglected(ctx: Context, standing: Standing) -> Iterator[Entry]:
    states = {(each.type, each.slug): each.state for each in ctx.db.scalars(select(Neglected))}
    if not states:
        return
    wanted = select(Component.type, Component.slug, Component.title, Install.version, Install.environment_id)
    wanted = wanted.join(Install).where(Component.slug.in_(select(Neglected.slug)))
    found: defaultdict[tuple[ComponentType, str], defaultdict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    titles = {}
    for kind, slug, title, version, environment_id in ctx.db.connection().execute(wanted):
        if (kind, slug) in states and environment_id in standing.site_ids:
            found[kind, slug][version].append(environment_id)
            titles[kind, slug] = title or slug
    for product, versions in found.items():
        groups = [Group(version, None, "", ids) for version, ids in versions.items()]
        yield Entry(*product, titles[product], None, State(states[product]), groups)


def _unchecked(ctx: Context, standing: Standing) -> Iterator[Entry]:
    """A sync that fails never gets as far as asking."""
    why = func.coalesce(func.nullif(Environment.sync_error, ""), Survey.error, NOT_ASKED_YET)
    wanted = select(Environment.environment_id, why).outerjoin(Survey).where(Environment.core != "", why != "")
    alike: defaultdict[str, list[int]] = defaultdict(list)
    for environment_id, reason in ctx.db.connection().execute(wanted):
        if environment_id in standing.site_ids:
            alike[reason].append(environment_id)
    if groups := [Group("", None, reason, ids) for reason, ids in alike.items()]:
        yield Entry(None, "", "Could not ask for updates", None, State.UNCHECKED, groups)


def needs_a_person(entry: Entry) -> str | None:
    """Why, for the overview and the digest."""
    if entry.is_urgent:
        stuck = entry.count(*_STUCK) or entry.count()
        return f"A security fix is kept from {_sites(stuck)}: {'; '.join(each.title for each in entry.fixes[:3])}"
    if entry.state is State.UNCHECKED:
        failing = sum(len(each.environment_ids) for each in entry.groups if each.detail != NOT_ASKED_YET)
        return f"{_sites(failing)} may be out of date unseen" if failing else None
    if count := entry.count(Blocker.NO_PACKAGE):
        return f"Offered without a package on {_sites(count)}. A licence may have expired"
    if count := entry.count(Blocker.APPROVAL):
        return f"A major version awaits approval for {_sites(count)}"
    said = {State.CLOSED: "Closed in the directory", State.ABANDONED: "Not updated for two years"}.get(entry.state)
    return said and f"{said}, and installed on {_sites(entry.count())}"


def _sites(count: int) -> str:
    return f"{count:,} environment{'' if count == 1 else 's'}"
