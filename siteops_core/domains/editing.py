"""Reading a zone, and changing it under its lock, with an activity row for each record."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import select

from siteops_core.base.context import Context
from siteops_core.base.errors import Conflict, NotFound
from siteops_core.domains.locks import domain_lock
from siteops_core.domains.models import Domain
from siteops_core.domains.names import is_within
from siteops_core.domains.values import check_neighbours, check_set, in_order
from siteops_core.organization.activity.models import Action
from siteops_core.organization.activity.recording import Subject, record
from siteops_core.providers.drivers import operator_driver
from siteops_core.sdk import Dns, NotSupported, RecordChange, RecordSet, VendorRefused, Zone


class ZoneMissing(NotFound):
    code = "zone_missing"


@dataclass(frozen=True)
class HostedZone:
    driver: Dns
    id: str
    subject: Subject

    @property
    def name(self) -> str:
        return self.subject.name

    def read(self) -> Zone:
        try:
            zone = self.driver.read_zone(self.id)
        except VendorRefused:
            if self.driver.find_zone(self.name) == self.id:
                raise
            raise ZoneMissing(f"The DNS provider no longer has the zone of {self.name}. Create it again.") from None
        if zone.name != self.name:
            message = f"At the DNS provider, zone {self.id} is not {self.name}. Has the account there changed?"
            raise Conflict(message, code="zone_mismatch")
        return zone


def zone_of(ctx: Context, domain: Domain, missing: str = "no_zone") -> HostedZone:
    if not domain.remote_id:
        raise NotFound(f"{domain.name} has no DNS zone here. Activate one first.", code=missing)
    driver = operator_driver(ctx, Dns, slug=domain.dns_provider)
    return HostedZone(driver, domain.remote_id, domain.subject("dns_record"))


def record_id(zone_name: str, each: RecordSet) -> int:
    """The same at every vendor, of no use in another zone, and small enough for JavaScript."""
    return int(hashlib.sha256(f"{zone_name} {each.name} {each.type}".encode()).hexdigest()[:13], 16)


def record_version(each: RecordSet) -> str:
    return hashlib.sha256(repr(_logged(each)).encode()).hexdigest()[:16]


class ZoneEditor:
    def __init__(self, ctx: Context, hosted: HostedZone) -> None:
        self._ctx, self._hosted = ctx, hosted
        self.name = hosted.name
        self.changes_made = 0
        self.log_context: dict[str, str] = {}
        """Added to each activity row."""
        served_too = Domain.dns_provider == hosted.driver.slug
        beneath = Domain.name.endswith(f".{self.name}", autoescape=True)
        self._zones_beneath = ctx.db.scalars(select(Domain.name).where(served_too, beneath)).all()
        self._zone = hosted.read()
        self._sets: defaultdict[str, dict[str, RecordSet]] = defaultdict(dict)
        self._by_id: dict[int, RecordSet] = {}
        for each in self._zone.records:
            self._add(each)

    def find(self, name: str, kind: str) -> RecordSet | None:
        return self._sets[name].get(kind)

    def by_id(self, wanted: int | str, version: str = "") -> RecordSet:
        """With a `version`, only if the record is still as the caller saw it."""
        if found := self._by_id.get(int(wanted) if str(wanted).isdecimal() else 0):
            if version and version != record_version(found):
                now = f"It now has {', '.join(in_order(found.values))[:300]}, with a TTL of {found.ttl}"
                said = f"Nothing was changed, since the record was changed after you opened it. {now}. Open it again."
                raise Conflict(said, code="record_changed")
            return found
        raise NotFound(f"{self.name} has no record {wanted}.")

    def plan(self, before: RecordSet | None, after: RecordSet | None) -> RecordChange:
        """Raises `ValueError` for what DNS forbids, and `NotSupported` for what the vendor lacks."""
        if before and before.read_only:
            raise ValueError(f"change {before.name or '@'} {before.type} at the provider, since {before.read_only}")
        if after:
            check_set(after, self.name)
            self._refuse_hidden(after)
            after = self._hosted.driver.fit(after)
            others = [each.type for each in self._sets[after.name].values() if each is not before]
            if after.type in others:
                existing = f"{after.name or '@'} already has {after.type} record {record_id(self.name, after)}"
                raise ValueError(f"{existing}, which holds all its values; change that one")
            check_neighbours(after, others)
        return RecordChange(before, after)

    def apply(self, changes: Sequence[RecordChange]) -> None:
        changes = [change for change in changes if change.before != change.after]
        if any(change.before and change.before.handle is _UNREAD for change in changes):
            stored = {(each.name, each.type): each for each in self._hosted.read().records}
            changes = [
                replace(each, before=stored.get((each.before.name, each.before.type))) if each.before else each
                for each in changes
            ]
        for change in self._hosted.driver.apply(self._zone, changes) if changes else ():
            if change.before:
                self._sets[change.before.name].pop(change.before.type, None)
                self._by_id.pop(record_id(self.name, change.before), None)
            if change.after:
                self._add(replace(change.after, handle=_UNREAD))
            self.changes_made += 1
            self._log(change)

    def _refuse_hidden(self, each: RecordSet) -> None:
        full_name = self._zone.full_name(each.name)
        for zone in self._zones_beneath:
            if is_within(full_name, zone) and not (full_name == zone and each.type in ("NS", "DS")):
                raise NotSupported(f"{zone} has a zone of its own, which answers for {full_name}.")

    def _add(self, each: RecordSet) -> None:
        self._sets[each.name][each.type] = self._by_id[record_id(self.name, each)] = each

    def _log(self, change: RecordChange) -> None:
        before, after = change.before, change.after
        action = Action.UPDATED if before and after else Action.CREATED if after else Action.DELETED
        if shown := after or before:
            said = f"{action.capitalize()} the {shown.type} record of {self._zone.full_name(shown.name)}"
            states: dict[str, Any] = {"old": _logged(before), "new": _logged(after), **self.log_context}
            if before and before.extras:
                states["extras"] = {self._hosted.driver.slug: dict(before.extras)}
            record(self._ctx, self._hosted.subject, action, said, type=shown.type, name=shown.name, **states)


_UNREAD = object()
"""The handle of a set that we wrote, whose ids at the vendor we have not seen."""


def _logged(each: RecordSet | None) -> dict[str, Any] | None:
    if each is None:
        return None
    disabled = {"disabled": in_order(each.disabled)} if each.disabled else {}
    return {"type": each.type, "name": each.name, "ttl": each.ttl, "values": in_order(each.values), **disabled}


@contextmanager
def editing(ctx: Context, hosted: HostedZone) -> Iterator[ZoneEditor]:
    with domain_lock(ctx, hosted.name):
        yield ZoneEditor(ctx, hosted)
