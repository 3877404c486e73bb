"""Providers' options and status, saved views, and what took a backup."""

import sqlalchemy as sa
from alembic import op

revision = "0028"
down_revision = "0027"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    with op.batch_alter_table("backups", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.add_column(sa.Column("made_by", sa.Text(), nullable=True))

    with op.batch_alter_table("preferences", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.add_column(sa.Column("views", sa.JSON(none_as_null=True), nullable=True))

    with op.batch_alter_table("providers", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.add_column(sa.Column("options", sa.Text(), nullable=True))
        batch_op.add_column(sa.Column("checked_at", sa.DateTime(), nullable=True))
        batch_op.add_column(sa.Column("check_error", sa.Text(), nullable=True))
