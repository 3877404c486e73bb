import subprocess

import pytest
from alembic import command

from siteops_core.app import App
from siteops_core.base.errors import SetupError
from siteops_core.base.migrating import alembic_config, prepare
from siteops_core.base.secrets import random_token
from siteops_core.base.tables import Record
from siteops_core.sites.lifecycle import add_site
from siteops_core.sites.schemas import NewSite
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.inventory.installs import replace_installs
from siteops_core.wordpress.inventory.schemas import ComponentData


def opened(tmp_path, database_url, **settings):
    installation = App({"data_dir": tmp_path, "database_url": database_url, **settings}).installation
    try:
        prepare(installation)
    finally:
        installation.close()
    return installation


def test_the_migrations_give_exactly_the_models(siteops):
    with siteops.installation.database.engine.connect() as connection:
        command.check(alembic_config(connection))


@pytest.mark.one_database
def test_no_table_reuses_the_id_of_a_deleted_row(siteops):
    numbered = {name for name, table in Record.metadata.tables.items() if table.autoincrement_column is not None}
    with siteops.installation.database.engine.connect() as connection:
        if connection.dialect.name == "sqlite":
            kept = connection.exec_driver_sql("SELECT name FROM sqlite_master WHERE sql LIKE '%AUTOINCREMENT%'")
        else:
            kept = connection.exec_driver_sql(
                "SELECT table_name FROM information_schema.columns WHERE column_default ^@ 'nextval'"
            )

        assert numbered - set(kept.scalars()) == set()


def test_processes_that_start_together_migrate_once_and_agree_on_the_key(processes):
    command = [*processes.command, "init"]
    started = [subprocess.Popen(command, env=processes.environment, stderr=subprocess.PIPE) for _ in range(3)]

    assert [(each.communicate()[1], each.returncode) for each in started] == [(b"", 0)] * 3


def test_a_wrong_secret_key_stops_start_up_and_an_added_one_does_not(tmp_path, database_url):
    opened(tmp_path, database_url, secret_key="the-first-long-secret")

    with pytest.raises(SetupError, match="does not open this database"):
        opened(tmp_path, database_url, secret_key="another-long-secret")
    opened(tmp_path, database_url, secret_key="another-long-secret,the-first-long-secret")


def test_a_database_from_a_newer_release_is_left_alone(tmp_path, database_url):
    installation = opened(tmp_path, database_url)
    with installation.database.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    installation.close()

    with pytest.raises(SetupError, match="newer SiteOps"):
        opened(tmp_path, database_url)


def test_secrets_are_not_stored_in_clear(siteops):
    site = siteops.add_site(
        production={"password": "sftp-secret", "offload_secret_key": "offload-secret"},
        environment_vars=[{"key": "LICENCE", "value": "variable-secret"}],
    )
    siteops.sync(site, database_password="database-secret", token="token-secret")
    siteops.admin.run("echo code-secret", site.environment_id, **{"async": True})

    stored = siteops.stored_text()

    assert site.slug in stored
    assert "-secret" not in stored
    assert siteops.admin.password not in stored
    assert siteops.environment(site)["password"] == "sftp-secret"


@pytest.mark.parametrize(
    "request_",
    [
        ("GET", "/sites"),
        ("GET", "/accounts"),
        ("GET", "/environments"),
        ("GET", "/site-filters"),
        ("GET", "/activity-logs"),
        ("GET", "/filters/cache/versions"),
        ("POST", "/filters/sites", {"plugins": [{"name": "cache"}]}),
    ],
    ids=lambda request_: request_[1],
)
def test_statements_do_not_grow_with_the_fleet(siteops, request_):
    account = siteops.account()
    customer = siteops.user(account=account)

    def statements_with(more_sites):
        add_sites(siteops, account, more_sites)
        counts = []
        for client in (siteops.admin, customer):
            client.get("/me")
            with siteops.statements() as seen:
                assert client.request(*request_).json
            counts.append(len(seen))
        return counts

    assert statements_with(10) == statements_with(90)


def add_sites(siteops, account, count):
    with siteops.installation.writing() as ctx:
        for _ in range(count):
            slug = f"site{random_token(8)}"
            environments = [{"environment": "Production"}, {"environment": "Staging", "address": "example.test"}]
            new = NewSite(name=slug, site=slug, account_id=account, provider="ssh", environments=environments)
            site = add_site(ctx, new, login_is_trusted=True)
            plugins = [ComponentData(name="cache", version=slug), ComponentData(name=slug)]
            replace_installs(ctx, site.production.environment_id, {ComponentType.PLUGIN: plugins})
