"""A site's past, as workers would have stored it."""

import itertools
from datetime import UTC, datetime, timedelta

from siteops_core.backups.quicksaves.models import Quicksave
from siteops_core.monitoring.uptime.models import Outage, UptimeDay
from siteops_core.updates.models import Outcome, Update, UpdateLog
from siteops_core.wordpress.components import ComponentType
from tests.harness.backups import add_backup_row

_numbers = itertools.count(10**9)
_COUNTS = {"core_previous": "", "plugin_count": 0, "theme_count": 0}


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


class History:
    def __init__(self, siteops, environment_id):
        self.siteops, self.environment_id = siteops, environment_id

    def backup(self, when, **fields):
        add_backup_row(self.siteops, self.environment_id, created_at=at(when), **fields)

    def update(self, when, slug, before, after, kind="plugin", status="updated"):
        versions = {"version_before": before, "version": after}
        update = Update(
            type=ComponentType(kind), slug=slug, file="", status=Outcome(status), health_before={}, **versions
        )
        hashes = {"hash_before": "", "hash_after": "", "core": ""}
        self.add(UpdateLog, task_id=next(_numbers), finished_at=at(when), updates=[update], **hashes, **_COUNTS)

    def quicksave(self, when, core="6.8", **plugins):
        saved = [
            {"name": slug, "title": slug.title(), "status": "active", "version": version, "path": slug}
            for slug, version in plugins.items()
        ]
        fields = {"hash": str(next(_numbers)), "status": "", "folders": {}, "themes": [], **_COUNTS}
        self.add(Quicksave, created_at=at(when), core=core, plugins=saved, **fields)

    def watched(self, when, minutes_down=0):
        checks = {"checks": 288, "good_checks": 288, "response_ms": 28_800, "watched_ms": 86_400_000}
        self.add(UptimeDay, day=at(when).date(), down_ms=minutes_down * 60_000, **checks)
        if minutes_down:
            self.add(
                Outage, started_at=at(when), ended_at=at(when) + timedelta(minutes=minutes_down), problem="HTTP 502"
            )

    def add(self, table, **fields):
        with self.siteops.installation.writing() as ctx:
            ctx.db.add(table(environment_id=self.environment_id, **fields))
