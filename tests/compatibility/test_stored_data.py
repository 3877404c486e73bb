"""What a release stored opens in every later one.

`databases/` holds the rows of a filled installation at each released schema. `RECORD_SCHEMA=1` adds today's.
"""

import base64
import json
import os
import re
from contextlib import ExitStack, closing
from datetime import date, datetime
from pathlib import Path

import pytest
from alembic.script import ScriptDirectory
from sqlalchemy import MetaData, null, select

from siteops_core.app import App
from siteops_core.base.migrating import MIGRATIONS, migrate, prepare
from siteops_core.base.tables import Record
from tests.access import test_access  # noqa: F401 (importing it declares the records of every area)
from tests.access.tenants import Tenant
from tests.harness.clients import Client
from tests.harness.installations import SETTINGS

FOLDER = Path(__file__).parent / "databases"
HEAD = ScriptDirectory(str(MIGRATIONS)).get_current_head()
OF_LIBRARIES = re.compile("alembic_version|(huey_)?(task|schedule|kv|counter)")
NOW_LEASES = ("holder", "lease_until")
"""These said which running process had a row, and every process is stopped for an upgrade."""
NOW_ALERTS = ("is_reported", "is_news", "warned_days", "warned_expiry", "warned_at_days")
"""These, and the table `exposures`, said what had been mailed. The alerts are raised anew from the facts."""
READERS = {datetime: datetime.fromisoformat, date: date.fromisoformat, bytes: base64.b64decode}


def tables(connection):
    (found := MetaData()).reflect(connection)
    return [table for table in found.sorted_tables if not OF_LIBRARIES.fullmatch(table.name)]


def stored_rows(installation):
    """As they lie in the database, so with secrets encrypted."""
    with installation.database.engine.connect() as connection:
        rows = {
            table.name: [
                dict(row) for row in connection.execute(table.select().order_by(*table.primary_key)).mappings()
            ]
            for table in tables(connection)
        }
    text = json.dumps(rows, default=lambda each: base64.b64encode(each).decode() if type(each) is bytes else str(each))
    return {name: rows for name, rows in json.loads(text).items() if rows}


def fill(installation, rows):
    with installation.database.engine.begin() as connection:
        for table in tables(connection):
            for row in rows.get(table.name, ()):
                connection.execute(table.insert().values({key: typed(table.c[key], row[key]) for key in row}))


def typed(column, value):
    return null() if value is None else READERS.get(column.type.python_type, lambda same: same)(value)


@pytest.mark.one_database
def test_todays_schema_is_on_record(siteops, request):
    if os.environ.get("RECORD_SCHEMA"):
        siteops.configure(wait_seconds=0.001)
        with ExitStack() as cleanup:
            tenant = Tenant("shop", siteops, request.getfixturevalue, cleanup)
        login = {"username": tenant.owner.username, "password": tenant.owner.password}
        password = siteops.environment(tenant.site)["password"]
        record = {"login": login, "site_id": tenant.site.site_id, "password": password}
        text = json.dumps(record | {"rows": stored_rows(siteops.installation)}).replace(str(siteops.data_dir), "data")
        (FOLDER / f"{HEAD}.json").write_text(text.replace("}], ", "}],\n") + "\n")

    assert (FOLDER / f"{HEAD}.json").exists(), "Run RECORD_SCHEMA=1 pytest tests/compatibility"


@pytest.mark.parametrize("schema", sorted(path.stem for path in FOLDER.glob("*.json")))
def test_a_database_of_a_release_opens_whole(schema, database_url, tmp_path):
    record = json.loads((FOLDER / f"{schema}.json").read_text())
    app = App(SETTINGS | {"data_dir": tmp_path, "database_url": database_url})
    with closing(app.installation) as installation:
        migrate(installation.database, schema)
        fill(installation, record["rows"])

        prepare(installation)

        upgraded = stored_rows(installation)
        for name, rows in record["rows"].items():
            gone = {*NOW_LEASES, *NOW_ALERTS, *["alerted_at"] * (name == "schedule_turns")}
            rows = [{key: row[key] for key in row.keys() - gone} for row in rows if name != "exposures"]
            lost = [row for row in rows if not any(row.items() <= each.items() for each in upgraded.get(name, ()))]
            assert lost == [], f"If a migration moves what {name} held, follow it to its new place here."
        with installation.reading() as ctx:
            for table in Record.metadata.sorted_tables:
                ctx.db.execute(select(table)).all()  # Decrypts each secret, and reads each state.
        [production, _] = Client(app.wsgi(), **record["login"]).get(f"/sites/{record['site_id']}/environments")
        assert production["password"] == record["password"]
