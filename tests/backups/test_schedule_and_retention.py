from datetime import UTC, datetime, timedelta

from sqlalchemy import select

from siteops_core.backups.models import Backup, Reason
from siteops_core.backups.retention import worth_keeping
from siteops_core.backups.settings import BackupsSettings
from siteops_core.base.clock import as_text, now
from siteops_core.jobs.scheduling.models import Turn
from siteops_core.jobs.scheduling.schedules import Schedule
from siteops_core.jobs.scheduling.turns import enrol
from tests.harness.backups import add_backup_row


def periods(siteops, name):
    enrol(siteops.installation, siteops.installation.declared.find(Schedule, name))
    with siteops.installation.reading() as ctx:
        due = select(Turn.environment_id, Turn.period_seconds).where(Turn.schedule == name, Turn.due_at.is_not(None))
        return dict(ctx.db.execute(due).all())


def test_each_site_is_backed_up_on_its_own_schedule_and_drilled_once_it_has_a_backup(siteops):
    usual, hourly, never = (siteops.add_site(production={"address": "host.example.test"}) for _ in range(3))

    def choose(site, expect=200, **settings):
        return siteops.admin.post(f"/sites/{site.site_id}/backup", {"settings": settings}, expect=expect)

    choose(hourly, interval="1-hour")
    assert choose(hourly, mode="local") == {"active": True, "interval": "1-hour", "mode": "local"}
    choose(never, active=False)
    choose(usual, interval="yearly", expect=400)
    assert periods(siteops, "backup") == {usual.environment_id: 86_400, hourly.environment_id: 3600}

    add_backup_row(siteops, never.environment_id)
    assert periods(siteops, "restore-drill") == {never.environment_id: 7 * 86_400}


def test_retention_thins_out_old_backups_and_never_a_final_one():
    today = datetime(2026, 3, 18, 12, tzinfo=UTC)

    def backup(days, reason=Reason.REGULAR):
        return Backup(backup_id=str(days), created_at=today - timedelta(days), reason=reason, is_complete=True)

    backups = [backup(0), backup(0.25), backup(2.1), backup(2.2), backup(2.3, Reason.UNDO)]
    backups += [*map(backup, range(3, 100)), backup(400, Reason.UNDO), backup(500, Reason.FINAL)]
    settings = BackupsSettings(backup_keep_days=3, backup_keep_weeks=3, backup_keep_months=3)
    assert worth_keeping(backups, settings, today) == {"0", "0.25", "2.1", "2.3", "3", "10", "18", "46", "500"}
    assert worth_keeping(backups[:1], settings, today + timedelta(days=999)) == {"0"}


def test_only_good_backups_are_shown(siteops):
    site, other, week_ago = siteops.add_site(), siteops.add_site(), now() - timedelta(days=7)
    add_backup_row(siteops, site.environment_id, created_at=week_ago - timedelta(days=1))
    add_backup_row(siteops, site.environment_id, created_at=week_ago, expired_at=now())
    add_backup_row(siteops, site.environment_id, created_at=(last := week_ago + timedelta(days=1)))
    add_backup_row(siteops, site.environment_id, is_complete=False, reason=Reason.UNDO)
    assert siteops.environment(site)["last_backup_at"] == as_text(last)
    assert siteops.environment(other)["last_backup_at"] is None


def test_an_unclear_restore_is_refused(siteops):
    site = siteops.add_site(staging={})
    backup_id = add_backup_row(siteops, site.environment_id)
    for body in (
        {"path": ["a"]},
        {"scope": "paths"},
        {"paths": []},
        {"paths": ["../a"]},
        {"scope": "files", "paths": ["a"]},
        {"scope": "files", "tables": ["posts"]},
        {"scope": "files", "database": {"host": "a", "name": "b", "user": "c", "password": ""}},
        {"home_url": "https://example.com"},
        {"target_environment_id": site.staging_id + 1000},
    ):
        siteops.admin.post(f"/sites/{site.site_id}/production/backups/{backup_id}/restore", body, expect=400)
    siteops.admin.post(f"/sites/{site.site_id}/staging/backups/{backup_id}/restore", expect=404)
    member, foreign = (
        siteops.user(account=site.account_id),
        {"target_environment_id": siteops.add_site().environment_id},
    )
    member.post(f"/sites/{site.site_id}/production/backups/{backup_id}/restore", foreign, expect=403)


def test_a_filling_disk_is_reported_once_a_day(siteops):
    siteops.configure(low_disk_gb=10**9)
    for _ in range(2):
        siteops.run_recurring("alert-low-disk")
    assert [mail["Subject"] for mail in siteops.mail()] == ["Disk space for backups is low"]
