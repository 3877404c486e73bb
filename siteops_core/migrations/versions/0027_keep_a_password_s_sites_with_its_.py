"""Keep a password's sites with its scripts and rollouts."""

import sqlalchemy as sa
from alembic import op

revision = "0027"
down_revision = "0026"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    with op.batch_alter_table("rollouts", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.add_column(sa.Column("sites_limit", sa.JSON(none_as_null=True), nullable=True))

    with op.batch_alter_table("scheduled_scripts", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.add_column(sa.Column("sites_limit", sa.JSON(none_as_null=True), nullable=True))
