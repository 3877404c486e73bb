"""Backups, restore drills and snapshots."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "backup_repositories",
        sa.Column("repository_id", INTEGER, nullable=False),
        sa.Column("site_id", INTEGER, nullable=False),
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("base", sa.Text(), nullable=False),
        sa.Column("password", sa.Text(), nullable=False),
        sa.Column("is_initialized", sa.Boolean(), nullable=False),
        sa.Column("error", sa.Text(), nullable=False),
        sa.Column("is_reported", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("pruned_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("repository_id", name=op.f("pk_backup_repositories")),
        sa.UniqueConstraint("name", name=op.f("uq_backup_repositories_name")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("backup_repositories", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_backup_repositories_environment_id"), ["environment_id"], unique=False)

    op.create_table(
        "changes_under_way",
        sa.Column("task_id", INTEGER, autoincrement=False, nullable=False),
        sa.Column("undo_point", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("task_id", name=op.f("pk_changes_under_way")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "restore_drills",
        sa.Column("drill_id", INTEGER, nullable=False),
        sa.Column("site_id", INTEGER, nullable=False),
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("backup_id", sa.Text(), nullable=False),
        sa.Column("status", sa.String(40), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("drill_id", name=op.f("pk_restore_drills")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("restore_drills", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_restore_drills_environment_id"), ["environment_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_restore_drills_site_id"), ["site_id"], unique=False)

    op.create_table(
        "snapshots",
        sa.Column("snapshot_id", INTEGER, nullable=False),
        sa.Column("site_id", INTEGER, nullable=False),
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("user_id", INTEGER, nullable=False),
        sa.Column("snapshot_name", sa.Text(), nullable=False),
        sa.Column("storage", INTEGER, nullable=False),
        sa.Column("email", sa.Text(), nullable=False),
        sa.Column("notes", sa.Text(), nullable=False),
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("snapshot_id", name=op.f("pk_snapshots")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("snapshots", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_snapshots_site_id"), ["site_id"], unique=False)

    op.create_table(
        "backups",
        sa.Column("number", INTEGER, nullable=False),
        sa.Column("backup_id", sa.Text(), nullable=False),
        sa.Column("repository_id", INTEGER, nullable=False),
        sa.Column("site_id", INTEGER, nullable=False),
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("parent", sa.Text(), nullable=True),
        sa.Column("reason", sa.String(40), nullable=False),
        sa.Column("is_complete", sa.Boolean(), nullable=False),
        sa.Column("contents_sha256", sa.Text(), nullable=False),
        sa.Column("file_count", INTEGER, nullable=False),
        sa.Column("unreadable_count", INTEGER, nullable=False),
        sa.Column("file_bytes", INTEGER, nullable=False),
        sa.Column("database_bytes", INTEGER, nullable=False),
        sa.Column("bytes_moved", INTEGER, nullable=False),
        sa.Column("bytes_added", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("expired_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["repository_id"], ["backup_repositories.repository_id"], name=op.f("fk_backups_repository_id")
        ),
        sa.PrimaryKeyConstraint("number", name=op.f("pk_backups")),
        sa.UniqueConstraint("backup_id", name=op.f("uq_backups_backup_id")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("backups", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_backups_environment_id_created_at"), ["environment_id", "created_at"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_backups_repository_id"), ["repository_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_backups_site_id_created_at"), ["site_id", "created_at"], unique=False)
