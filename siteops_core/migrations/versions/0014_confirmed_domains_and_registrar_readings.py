"""Confirmed domains and registrar readings."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "registrar_readings",
        sa.Column("reading_id", INTEGER, nullable=False),
        sa.Column("provider_id", INTEGER, nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["provider_id"],
            ["providers.provider_id"],
            name=op.f("fk_registrar_readings_provider_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("reading_id", name=op.f("pk_registrar_readings")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_registrar_readings_due_at"), "registrar_readings", ["due_at"])
    op.create_index(op.f("ix_registrar_readings_provider_id"), "registrar_readings", ["provider_id"])

    op.add_column("domains", sa.Column("is_confirmed", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.add_column("domains", sa.Column("reported_overlap", sa.Text(), server_default="", nullable=False))
    op.execute("UPDATE domains SET is_confirmed = (added_by_admin OR provider_id IS NOT NULL)")
