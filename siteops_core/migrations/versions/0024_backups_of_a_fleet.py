"""Exclusions, workers' disks and erased environments."""

import sqlalchemy as sa
from alembic import op

revision = "0024"
down_revision = "0023"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "erased_environments",
        sa.Column("environment_id", INTEGER, autoincrement=False, nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("erased_at", sa.DateTime(), nullable=False),
        sa.Column("purged_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("environment_id", name=op.f("pk_erased_environments")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "worker_disks",
        sa.Column("machine", sa.Text(), nullable=False),
        sa.Column("folder", sa.Text(), nullable=False),
        sa.Column("free_bytes", INTEGER, nullable=False),
        sa.Column("seen_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("machine", "folder", name=op.f("pk_worker_disks")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "backup_exclusions",
        sa.Column("site_id", INTEGER, nullable=False),
        sa.Column("paths", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("skips_known_folders", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["site_id"], ["sites.site_id"], name=op.f("fk_backup_exclusions_site_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("site_id", name=op.f("pk_backup_exclusions")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("backup_repositories", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.add_column(sa.Column("master_key", sa.Text(), nullable=True))

    with op.batch_alter_table("backups", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.add_column(sa.Column("left_out", sa.JSON(none_as_null=True), nullable=True))

    with op.batch_alter_table("restore_drills", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.add_column(sa.Column("is_sample", sa.Boolean(), server_default=sa.false(), nullable=False))
