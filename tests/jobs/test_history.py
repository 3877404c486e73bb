import os
from datetime import timedelta

import pytest
from sqlalchemy import select

from siteops_core.backups.drills import forget_old_samples
from siteops_core.backups.models import Backup, Drill, DrillStatus, Reason
from siteops_core.backups.repositories import repository_of
from siteops_core.base.clock import now
from siteops_core.base.mail.transport import delete_old_mail_files
from siteops_core.incidents.models import Incident
from siteops_core.monitoring.uptime.models import Outage, UptimeDay
from siteops_core.sites.models import Environment
from siteops_core.updates.core_runs.models import CoreRun, RunStatus
from siteops_core.updates.models import Offer, Outcome, Update, UpdateLog
from siteops_core.updates.rollouts.models import Rollout, Status, Target, TargetStatus
from siteops_core.wordpress.directory.client import Directory
from siteops_core.wordpress.inventory.checksums import ChecksumLists, NoList, delete_unused_lists

YEAR = timedelta(days=366)
OLD, RECENT = now() - 6 * YEAR, now() - 4 * YEAR


@pytest.fixture
def shop(siteops):
    return siteops.add_site()


def purged(siteops, rows):
    with siteops.installation.writing() as ctx:
        ctx.db.add_all(rows)
    siteops.run_recurring("purge-history")


def left(siteops, column):
    with siteops.installation.reading() as ctx:
        return sorted(ctx.db.scalars(select(column)))


def drill(shop, detail, at, status=DrillStatus.PASSED, **fields):
    where = {"site_id": shop.site_id, "environment_id": shop.environment_id}
    return Drill(**where, backup_id="", status=status, detail=detail, seconds=1, created_at=at, **fields)


def test_old_uptime_goes_with_its_incidents_and_an_open_outage_stays(siteops, shop):
    own = {"environment_id": shop.environment_id}
    sums = dict.fromkeys(("checks", "good_checks", "response_ms", "watched_ms", "down_ms"), 1)
    endings = {"old": OLD, "recent": RECENT, "open": None}
    outages = [Outage(**own, started_at=OLD, ended_at=at, problem=name) for name, at in endings.items()]
    days = [UptimeDay(**own, **sums, day=at.date()) for at in (OLD, RECENT)]

    purged(siteops, days + [Incident(outage=each, group=each.problem) for each in outages])

    assert left(siteops, UptimeDay.day) == [RECENT.date()]
    assert left(siteops, Outage.problem) == left(siteops, Incident.group) == ["open", "recent"]
    siteops.configure(keep_history_years=3)
    purged(siteops, [])
    assert left(siteops, Outage.problem) == ["open"]


def test_a_backup_is_forgotten_only_long_after_restic_has_dropped_it(siteops, shop):
    sizes = ("file_count", "unreadable_count", "file_bytes", "database_bytes", "bytes_moved", "bytes_added")
    usual = dict.fromkeys(sizes, 0) | {"site_id": shop.site_id, "environment_id": shop.environment_id}
    usual |= {"reason": Reason.REGULAR, "is_complete": True, "contents_sha256": "", "created_at": OLD - YEAR}
    with siteops.installation.writing() as ctx:
        repository = repository_of(ctx, ctx.db.get_one(Environment, shop.environment_id))
        repository.pruned_at = OLD
        for name, at in {"kept": None, "dropped": OLD, "not pruned": OLD + timedelta(days=1)}.items():
            ctx.db.add(Backup(**usual, repository=repository, backup_id=name, expired_at=at))
    failure = drill(shop, "latest", OLD, DrillStatus.FAILED)

    purged(siteops, [drill(shop, "first", OLD), drill(shop, "last passed", OLD), failure])

    assert left(siteops, Backup.backup_id) == ["kept", "not pruned"]
    assert left(siteops, Drill.detail) == ["last passed", "latest"]


def test_old_drills_of_samples_go_by_whole_rounds_so_that_no_part_is_skipped(siteops, shop):
    purged(siteops, [drill(shop, str(number), OLD if number < 4 else RECENT, is_sample=True) for number in range(5)])

    with siteops.installation.writing() as ctx:
        forget_old_samples(ctx, shop.environment_id, turns=3)

    assert left(siteops, Drill.detail) == ["3", "4"]


def test_old_updates_go_unless_something_depends_on_them(siteops, shop):
    own, release = {"environment_id": shop.environment_id}, {"type": "plugin", "version": "2"}
    texts = dict.fromkeys(("hash_before", "hash_after", "core", "core_previous"), "")
    rows = [Offer(**own, **release, slug="offered", installed="1", obstacle="", title="", seen_at=OLD)]
    rows.append(Offer(**own, **release, slug="broke it", installed="1", obstacle="", title="", seen_at=OLD))
    updates = {}
    for slug, at, status in [
        ("old", OLD, Outcome.UPDATED),
        ("recent", RECENT, Outcome.UPDATED),
        ("unfinished", OLD, Outcome.STARTED),
        ("halted", OLD, Outcome.UPDATED),
        ("broke it", OLD, Outcome.ROLLED_BACK),
        ("withdrawn", OLD, Outcome.ROLLED_BACK),
    ]:
        log = UpdateLog(**own, **texts, task_id=len(updates), plugin_count=1, theme_count=1, started_at=at)
        facts = {"slug": slug, "file": "", "version_before": "1", "health_before": {}, "status": status}
        updates[slug] = Update(**release, **facts, log=log)
    rows += updates.values()
    for slug, at, status in [
        ("old", OLD, Status.COMPLETED),
        ("recent", RECENT, Status.COMPLETED),
        ("halted", OLD, Status.HALTED),
        ("offered", OLD, Status.CANCELLED),
    ]:
        manner = {"package_url": "", "soak_seconds": 0, "max_failures": 0}
        with siteops.installation.writing() as ctx:
            ctx.db.add(rollout := Rollout(**release, **manner, slug=slug, status=status, updated_at=at))
        place = {"rollout_id": rollout.rollout_id, "wave": 1, "status": TargetStatus.UPDATED}
        rows.append(Target(**own, **place, update=updates.get(slug)))
    run = dict.fromkeys(("flags", "version_requested", "version_resolved"), "") | {"status": RunStatus.COMPLETED}
    rows += [CoreRun(**run, total=0, target=name, created_at=at) for name, at in (("old", OLD), ("recent", RECENT))]

    purged(siteops, rows)

    assert left(siteops, Update.slug) == ["broke it", "halted", "recent", "unfinished"]
    assert left(siteops, Rollout.slug) == ["halted", "offered", "recent"]
    assert left(siteops, CoreRun.target) == ["recent"]


@pytest.mark.one_database
def test_mail_that_was_only_written_to_disk_goes_with_the_history(siteops):
    (folder := siteops.data_dir / "mail").mkdir()
    for name, at in (("20200101-000000-000001.eml", OLD), ("20220101-000000-000002.eml", RECENT), ("own.eml", OLD)):
        (folder / name).touch()
        os.utime(folder / name, (at.timestamp(),) * 2)

    delete_old_mail_files(siteops.installation)

    assert sorted(each.name for each in folder.iterdir()) == ["20220101-000000-000002.eml", "own.eml"]


@pytest.mark.one_database
def test_a_list_of_checksums_goes_after_a_year_without_use_but_never_offline(siteops, monkeypatch):
    monkeypatch.setattr(Directory, "core_checksums", lambda *_: {"checksums": {"index.php": "0" * 32}})
    folder = siteops.data_dir / "checksums"
    online, offline = (ChecksumLists(folder, Directory(offline=each)) for each in (False, True))
    for version in ("6.0", "6.8"):
        online.core(version)
    for file in folder.glob("*.json"):
        os.utime(file, (RECENT.timestamp(),) * 2)
    delete_unused_lists(siteops.installation)
    assert offline.core("6.8") == {"index.php": ["0" * 32]}

    siteops.configure(offline=False)
    delete_unused_lists(siteops.installation)

    assert offline.core("6.8") == {"index.php": ["0" * 32]}
    assert offline.core("6.0") is NoList.UNAVAILABLE
