from contextlib import closing, contextmanager

import pytest
from sqlalchemy import select

from siteops_core.app import App
from siteops_core.base.key_rotation import encrypt_anew
from siteops_core.base.migrating import prepare
from siteops_core.base.secrets import KeyFile
from siteops_core.base.tables import Record
from siteops_core.jobs.upkeep import end_expired_leases
from siteops_core.keys.models import SshKey
from tests.harness.clients import Client


@contextmanager
def opened(admin, **settings):
    app = App(settings)
    with closing(app.installation) as installation:
        prepare(installation)
        yield installation, Client(app.wsgi(), username=admin.username, password=admin.password)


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
    with opened(siteops.admin, data_dir=tmp_path / "backup") as (restored, admin):
        end_expired_leases(restored)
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
