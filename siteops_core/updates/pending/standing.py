"""Where each pending release stands: who is offered it, and what keeps it from each of them.

A fleet has tens of thousands of offers, so they are read in groups, and a group that is under the usual rules is
judged once.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from itertools import filterfalse
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Text, cast, func, select, true, union

from siteops_core.base.clock import now
from siteops_core.base.context import Context
from siteops_core.sites.access import reachable
from siteops_core.sites.models import Environment, Site
from siteops_core.updates import holds
from siteops_core.updates.fixes import Advisory, advisories_on, fixed_by, is_serious
from siteops_core.updates.models import Hold, Offer, Outcome, Update, UpdateLog
from siteops_core.updates.pending.schemas import Blocker
from siteops_core.updates.policies import rules_in_force
from siteops_core.updates.rules import NO_PACKAGE, in_window, is_major, why_excluded
from siteops_core.updates.schemas import CORE_SLUG, Rules
from siteops_core.wordpress.components import ComponentType

Key = tuple[ComponentType, str, str]
"""A release's type, slug and version."""
_NOBODY: frozenset[None] = frozenset()


class Group(NamedTuple):
    """Environments that stand alike towards a release."""

    installed: str
    blocked_by: Blocker | None
    detail: str
    environment_ids: list[int]


@dataclass(slots=True)
class Pending:
    type: ComponentType
    slug: str
    version: str
    title: str
    advisories: Sequence[Advisory] = ()
    holds: Sequence[Hold] = ()
    groups: list[Group] = field(default_factory=list)

    @property
    def key(self) -> Key:
        return self.type, self.slug, self.version

    @property
    def fixes(self) -> list[Advisory]:
        return fixed_by(self.advisories, {each.installed for each in self.groups}, self.version)

    def where(self, *blockers: Blocker | None) -> set[int]:
        return {each for group in self.groups if group.blocked_by in blockers for each in group.environment_ids}


class Standing:
    """Over the environments that the caller reaches."""

    def __init__(self, ctx: Context) -> None:
        self._ctx, self._now = ctx, now()
        reached = select(Environment.environment_id).join(Site).where(reachable(ctx.caller))
        self.site_ids: dict[int, int] = dict(ctx.db.connection().execute(reached.add_columns(Site.site_id)).all())
        self._scope: ColumnElement[bool] = true() if ctx.caller.has_all_sites else Offer.environment_id.in_(reached)
        self._rules = rules_in_force(ctx, reachable(ctx.caller))
        self._holds: defaultdict[Key, list[Hold]] = defaultdict(list)
        for hold in ctx.db.scalars(select(Hold).where(_bears_on(ctx))):
            self._holds[hold.type, hold.slug, hold.version].append(hold)
        self._failed = self._failures()
        self._accounts = self._accounts_with_holds()
        usual = self._rules.usual
        self._is_usually_free = not (usual.updates_approve_major or usual.updates_wait_days) and in_window(usual)

    @cached_property
    def _seen_at(self) -> dict[Key, datetime]:
        """When the first site was offered each release."""
        key = (Offer.slug, Offer.type, Offer.version)
        rows = self._ctx.db.connection().execute(select(*key, func.min(Offer.seen_at)).group_by(*key))
        return {(kind, slug, version): at for slug, kind, version, at in rows}

    def release(self, key: Key) -> Pending:
        """With no groups, for `judge`."""
        advisories = advisories_on(self._ctx, [key[:2]]).get(key[:2], ())
        return Pending(*key, key[1], advisories, self._holds.get(key, ()))

    def releases(self) -> list[Pending]:
        group = (Offer.slug, Offer.type, Offer.version, Offer.installed, Offer.obstacle)
        ids = func.aggregate_strings(cast(Offer.environment_id, Text), ",")
        wanted = select(*group, ids, func.min(Offer.title)).where(self._scope).group_by(*group)
        rows: Sequence[Any] = self._ctx.db.connection().execute(wanted).all()
        advisories = advisories_on(self._ctx, {(row[1], row[0]) for row in rows})
        found: dict[Key, Pending] = {}
        is_reached = self.site_ids.__contains__
        for slug, kind, version, installed, obstacle, listed, title in rows:
            if environment_ids := list(filter(is_reached, map(int, listed.split(",")))):
                if (release := found.get(key := (kind, slug, version))) is None:
                    known = advisories.get((kind, slug), ()), self._holds.get(key, ())
                    release = found[key] = Pending(kind, slug, version, title, *known)
                release.groups += self.judge(release, installed, obstacle, environment_ids)
        return list(found.values())

    def judge(self, release: Pending, installed: str, obstacle: str, environment_ids: list[int]) -> list[Group]:
        if obstacle:
            blocker = Blocker.NO_PACKAGE if obstacle == NO_PACKAGE else Blocker.OBSTACLE
            return [Group(installed, blocker, obstacle, environment_ids)]
        held = {hold.account_id for hold in release.holds} if release.holds else _NOBODY
        failed = self._failed.get(release.key, ()) if self._failed else ()
        is_free = self._is_usually_free and not held
        usual = None if is_free else self._blocker(release, installed, self._rules.usual, None in held, False)
        special = self._rules.special
        if not (held or failed) and special.keys().isdisjoint(environment_ids):
            return [Group(installed, usual, "", environment_ids)]
        alike: defaultdict[Blocker | None, list[int]] = defaultdict(list)
        odd = (special.keys() & environment_ids).union(failed, self._accounts if held else ())
        if plain := list(filterfalse(odd.__contains__, environment_ids)):
            alike[usual] = plain
        for each in filter(odd.__contains__, environment_ids):
            is_held = None in held or not held.isdisjoint(self._accounts.get(each, ()))
            alike[self._blocker(release, installed, self._rules.of(each), is_held, each in failed)].append(each)
        return [Group(installed, blocker, "", ids) for blocker, ids in alike.items()]

    def _blocker(self, release: Pending, installed: str, rules: Rules, is_held: bool, failed: bool) -> Blocker | None:
        may_exclude = rules.updates_exclude_plugins or rules.updates_exclude_themes or release.slug == CORE_SLUG
        if may_exclude and why_excluded(rules, release, installed, release.version):
            return Blocker.EXCLUDED
        if is_held:
            return Blocker.HELD
        if not rules.updates_enabled:
            return Blocker.SWITCHED_OFF
        if failed:
            return Blocker.FAILED_HERE
        if rules.updates_approve_major and is_major(release.type, installed, release.version):
            return Blocker.APPROVAL
        days = rules.updates_wait_days
        is_young = days and self._now < self._seen_at.get(release.key, self._now) + timedelta(days=days)
        if is_young and not is_serious(fixed_by(release.advisories, [installed], release.version)):
            return Blocker.WAITING
        return None if in_window(rules) else Blocker.WINDOW

    def _failures(self) -> dict[Key, set[int]]:
        """Only a person tries a version again where it went wrong."""
        wrong = Update.status.in_([Outcome.ROLLED_BACK, Outcome.FAILED]) & ~Update.was_interrupted
        wanted = select(Update.type, Update.slug, Update.version, UpdateLog.environment_id).join(UpdateLog).where(wrong)
        failed: defaultdict[Key, set[int]] = defaultdict(set)
        for kind, slug, version, environment_id in self._ctx.db.connection().execute(wanted):
            failed[kind, slug, version].add(environment_id)
        return failed

    def _accounts_with_holds(self) -> dict[int, set[int]]:
        holders = {hold.account_id for each in self._holds.values() for hold in each if hold.account_id}
        wanted = select(Environment.environment_id, Site.account_id, Site.customer_id).join(Site)
        theirs = wanted.where(Site.account_id.in_(holders) | Site.customer_id.in_(holders))
        return {row[0]: set(filter(None, row[1:])) for row in (self._ctx.db.execute(theirs) if holders else ())}


def _bears_on(ctx: Context) -> ColumnElement[bool]:
    """A site that is shared with the caller is under its own accounts' holds."""
    accounts = (select(column).where(reachable(ctx.caller)) for column in (Site.account_id, Site.customer_id))
    return true() if ctx.caller.has_all_sites else holds.visible(ctx.caller) | Hold.account_id.in_(union(*accounts))
