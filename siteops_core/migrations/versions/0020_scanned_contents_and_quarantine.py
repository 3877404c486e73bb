"""Scanned contents and quarantine."""

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "scanned_contents",
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("findings", sa.JSON(), nullable=False),
        sa.Column("judged_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("fingerprint", name=op.f("pk_scanned_contents")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "quarantined_files",
        sa.Column("quarantined_file_id", INTEGER, nullable=False),
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("filename", sa.Text(), nullable=False),
        sa.Column("mode", INTEGER, nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("replaced_by", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_quarantined_files_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("quarantined_file_id", name=op.f("pk_quarantined_files")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_quarantined_files_environment_id"), "quarantined_files", ["environment_id"])
    op.drop_column("malware_states", "fingerprints")
