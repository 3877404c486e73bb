from contextlib import ExitStack

import pytest
from sqlalchemy import select, update
from sqlalchemy.exc import OperationalError

from siteops_core.base.checks import Unwell
from siteops_core.base.clock import now
from siteops_core.base.key_rotation import encrypt_anew
from siteops_core.base.mail.outbox import deliver_mail
from siteops_core.base.secrets import KeyFile
from siteops_core.base.tables import Record
from siteops_core.hosting.models import ProviderAction
from siteops_core.jobs.recipes.models import ScheduledScript
from siteops_core.jobs.recipes.scheduled import start_due_scripts
from siteops_core.jobs.scheduling.overdue import check_schedules
from siteops_core.jobs.upkeep import end_expired_leases
from siteops_core.organization.configuration.models import SshKey
from siteops_core.updates.rollouts.models import Rollout
from tests.access.tenants import Tenant
from tests.deployment.filling import fill
from tests.harness.restoring import opened, restored

pytestmark = pytest.mark.slow


def every_row(installation):
    with installation.database.engine.connect() as connection:
        tables = Record.metadata.sorted_tables
        return {table.name: sorted(map(repr, connection.execute(table.select()))) for table in tables}


@pytest.fixture
def shop(siteops):
    site = siteops.add_site("shop", production={"password": "sftp-secret"}, staging={})
    siteops.sync(site, plugins=[{"name": "cache", "title": "Cache 🚀"}], details={"nested": {"list": [1, None]}})
    return site


@pytest.mark.one_database
def test_an_installation_moves_to_postgresql_whole_and_gives_no_old_id_again(siteops, shop, postgres):
    erased, url = siteops.add_site(), postgres.new_database()
    siteops.ingest("site-delete", erased.site_id)

    siteops.cli("db", "copy", url)

    assert "in use" in siteops.cli("db", "copy", url, expect=1).output
    with opened(siteops.admin, **siteops.installation.overrides | {"database_url": url}) as (moved, admin):
        assert every_row(moved) == every_row(siteops.installation)
        assert admin.get("/sites/shop") == siteops.admin.get("/sites/shop")
        new = {"name": "new", "site": "new", "account_id": shop.account_id, "provider": "ssh"}
        assert admin.post("/sites", new | {"environments": [{"environment": "Production"}]})["site_id"] > erased.site_id


def test_a_backup_is_a_data_folder_that_opens_by_itself_and_runs_no_queued_code_again(siteops, shop, tmp_path):
    token = siteops.admin.run("once", shop.environment_id, **{"async": True})["token"]

    siteops.cli("db", "backup", tmp_path / "backup")

    assert "not empty" in siteops.cli("db", "backup", tmp_path / "backup", expect=1).output
    with opened(siteops.admin, data_dir=tmp_path / "backup") as (installation, admin):
        end_expired_leases(installation)
        assert admin.get("/sites/shop") == siteops.admin.get("/sites/shop")
        assert admin.get(f"/my-jobs/{token}")["results"][0]["error"].startswith("Interrupted")


def test_after_a_rotation_the_new_key_alone_opens_everything(siteops, shop, tmp_path, database_url):
    siteops.cli("keys", "generate")
    siteops.cli("db", "copy", database_url)
    old, new = siteops.installation.overrides["secret_key"], "the-new-and-longer-secret-key"
    place = {"data_dir": tmp_path, "database_url": database_url}
    assert "NEW,OLD" in siteops.cli("secrets", "rotate", expect=1).output

    with opened(siteops.admin, **place, secret_key=f"{new},{old}") as (installation, _):
        encrypt_anew(installation)

    with opened(siteops.admin, **place, secret_key=new) as (installation, _):
        assert every_row(installation) == every_row(siteops.installation)


@pytest.mark.one_database
def test_a_running_process_follows_a_rotation_of_the_key_file(siteops, shop, tmp_path, monkeypatch):
    folder = tmp_path / "running"
    siteops.cli("keys", "generate")
    siteops.cli("db", "backup", folder)

    with opened(siteops.admin, data_dir=folder) as (running, admin):
        with monkeypatch.context() as patch:
            patch.setattr(siteops.installation, "overrides", {"data_dir": folder})
            siteops.cli("secrets", "rotate")
        assert admin.get("/sites/shop")["environments"][0]["password"] == "sftp-secret"
        admin.put(f"/sites/{shop.site_id}/environments/{shop.environment_id}", {"password": "changed"})

    newest, older = KeyFile(folder / "secret.key").keys
    with opened(siteops.admin, data_dir=folder, secret_key=newest) as (running, admin), running.reading() as ctx:
        assert admin.get("/sites/shop")["environments"][0]["password"] == "changed"
        assert "PRIVATE KEY" in ctx.db.scalar(select(SshKey.private_key))
    assert older == siteops.installation.overrides["secret_key"]


@pytest.fixture
def tenant(siteops, request):
    with ExitStack() as cleanup:
        yield fill(siteops, request.getfixturevalue, cleanup)


def test_every_table_is_copied_to_the_other_database_and_every_secret_rotated(siteops, tenant, postgres, tmp_path):
    url = postgres.new_database() if siteops.installation.database.is_sqlite else f"sqlite:///{tmp_path / 'other.db'}"
    old, new = siteops.installation.overrides["secret_key"], "the-new-and-longer-secret-key"
    with siteops.installation.writing() as ctx:
        ctx.db.execute(Record.metadata.tables["workers"].update().values(seen_at=now().replace(year=2020)))
    before = every_row(siteops.installation)

    siteops.cli("db", "copy", url)
    with opened(siteops.admin, data_dir=tmp_path, database_url=url, secret_key=f"{new},{old}") as (installation, _):
        encrypt_anew(installation)

    with opened(siteops.admin, data_dir=tmp_path, database_url=url, secret_key=new) as (installation, _):
        assert all(before.values())
        assert every_row(installation) == before


def test_whatever_rows_are_attached_their_site_user_and_account_can_be_deleted(siteops, tenant):
    admin, site, account = siteops.admin, tenant.site, f"/accounts/{tenant.account_id}"
    with siteops.installation.writing() as ctx:
        environments = Record.metadata.tables["environments"]
        for environment_id, name in ((site.staging_id, "Other"), (site.environment_id, "Staging")):
            ctx.db.execute(environments.update().filter_by(environment_id=environment_id).values(environment=name))
        ctx.db.execute(environments.update().filter_by(environment="Other").values(environment="Production"))

    admin.delete(f"/sites/{site.site_id}/environments/{site.environment_id}")
    admin.put(f"{account}/users/{tenant.members['full'].user_id}/level", {"level": "full-billing"})
    admin.delete(f"/users/{tenant.owner.user_id}")
    assert admin.delete(account, expect=409)["code"] == "account_has_sites"
    for each in admin.get("/sites"):
        siteops.ingest("site-delete", each["site_id"])
    admin.delete(account, expect=409)
    with siteops.installation.writing() as ctx:
        ctx.db.execute(Record.metadata.tables["invoices"].update().values(status="cancelled"))
    admin.delete(account)

    assert admin.get("/sites") == []
    assert tenant.account_id not in [each["account_id"] for each in admin.get("/accounts")]


def test_a_site_is_erased_whatever_rows_are_attached_and_its_backups_stay(siteops, tenant):
    before = every_row(siteops.installation)

    siteops.ingest("site-delete", tenant.site.site_id)

    siteops.admin.get(f"/sites/{tenant.site.site_id}", expect=403)
    after = every_row(siteops.installation)
    assert all(after[table] == before[table] for table in ("backup_repositories", "backups", "snapshots"))


@pytest.mark.one_database
def test_a_restored_installation_repeats_nothing_that_may_have_happened_since(siteops, request, tmp_path):
    siteops.configure(wait_seconds=0.001)
    with ExitStack() as cleanup:
        tenant = Tenant("restored", siteops, request.getfixturevalue, cleanup)
    update_all = {"command": "update-wp", "post_id": tenant.site.site_id, "async": True}
    token = siteops.admin.post("/sites/cli", update_all)["token"]
    with siteops.installation.writing() as ctx:
        ctx.db.execute(update(Rollout).values(status="running"))
        ctx.db.execute(update(ScheduledScript).values(run_at=now()))
        ctx.db.execute(update(ProviderAction).values(status="waiting", due_at=now()))

    with restored(siteops, siteops.admin, tmp_path / "backup") as (installation, admin):
        end_expired_leases(installation)
        start_due_scripts(installation)
        deliver_mail(installation)

        assert admin.get(f"/my-jobs/{token}")["results"][0]["error"].startswith("Interrupted")
        assert [each["status"] for each in admin.get("/rollouts")] == ["paused"]
        assert admin.get(f"/sites/{tenant.site.site_id}/environments")[0]["scheduled_scripts"]
        with installation.reading() as ctx:
            assert set(ctx.db.execute(select(ProviderAction.status, ProviderAction.due_at))) == {("failed", None)}
        with pytest.raises(Unwell, match="siteops resume"):
            check_schedules(installation)
        assert any("was restored" in each.read_text() for each in (tmp_path / "backup/mail").iterdir())
    assert [each["status"] for each in siteops.admin.get("/rollouts")] == ["running"]
    assert not [each for each in siteops.mail() if "was restored" in each["Subject"]]


@pytest.mark.one_database
def test_a_backup_that_fails_leaves_nothing_that_could_be_taken_for_one(siteops, tmp_path, monkeypatch):
    def fail(*_):
        raise OperationalError("", None, Exception("database or disk is full"))

    with monkeypatch.context() as patch:
        patch.setattr("siteops_core.base.copying._snapshot", fail)
        assert "disk is full" in siteops.cli("db", "backup", tmp_path / "backup", expect=1).output
    assert list((tmp_path / "backup").iterdir()) == []

    siteops.cli("db", "backup", tmp_path / "backup")
    assert sorted(each.name for each in (tmp_path / "backup").iterdir()) == ["secret.key", "siteops.db"]
