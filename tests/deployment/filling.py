"""An installation with a row in every table, and a value in every encrypted column."""

import sqlalchemy as sql

from siteops_core.base.clock import now
from siteops_core.base.tables import EncryptedJson, EncryptedText, Record, UtcTime
from siteops_core.billing.plans.money import Hundredths
from tests.access import test_access  # noqa: F401  (declares the records)
from tests.access.tenants import Tenant

VALUES = {
    sql.Boolean: False,
    sql.Integer: 1,
    sql.Float: 1.5,
    sql.Numeric: 1,
    sql.Date: now().date(),
    sql.JSON: {},
    sql.LargeBinary: b"\0",
    UtcTime: now(),
    Hundredths: 1,
}


def fill(siteops, fixture, cleanup):
    """The tenant's records are made through the API. A table that they leave empty gets a row that refers to them."""
    siteops.configure(wait_seconds=0.001)
    tenant = Tenant("filled", siteops, fixture, cleanup)
    own = {"users": tenant.owner.user_id, "accounts": tenant.account_id, "environments": tenant.site.environment_id}
    with siteops.installation.database.engine.begin() as connection:

        def value(column):
            for key in column.foreign_keys:
                return own.get(key.column.table.name) or connection.scalar(sql.select(key.column).limit(1))
            if isinstance(column.type, sql.Enum):
                return next(iter(column.type.enum_class))
            return next((each for kind, each in VALUES.items() if isinstance(column.type, kind)), "filled")

        for table in Record.metadata.sorted_tables:
            if not connection.execute(table.select().limit(1)).first():
                columns = [each for each in table.columns if each is not table.autoincrement_column]
                connection.execute(table.insert(), {each.name: value(each) for each in columns})
            for column in table.columns:
                if isinstance(column.type, EncryptedText | EncryptedJson):
                    is_empty = sql.func.coalesce(sql.type_coerce(column, sql.Text), "") == ""
                    secret = "filled" if isinstance(column.type, EncryptedText) else {}
                    connection.execute(table.update().where(is_empty).values({column.name: secret}))
    return tenant
