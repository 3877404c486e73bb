"""Quicksaves and updates."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "update_holds",
        sa.Column("hold_id", INTEGER, nullable=False),
        sa.Column("account_id", INTEGER, nullable=True),
        sa.Column("type", sa.String(40), nullable=False),
        sa.Column("slug", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["account_id"], ["accounts.account_id"], name=op.f("fk_update_holds_account_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("hold_id", name=op.f("pk_update_holds")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("update_holds", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_update_holds_account_id"), ["account_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_update_holds_slug_type"), ["slug", "type"], unique=False)

    op.create_table(
        "quicksaves",
        sa.Column("quicksave_id", INTEGER, nullable=False),
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("previous_hash", sa.Text(), nullable=True),
        sa.Column("core", sa.Text(), nullable=False),
        sa.Column("core_previous", sa.Text(), nullable=False),
        sa.Column("plugin_count", INTEGER, nullable=False),
        sa.Column("theme_count", INTEGER, nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("folders", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("plugins", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("themes", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_quicksaves_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("quicksave_id", name=op.f("pk_quicksaves")),
        sa.UniqueConstraint("environment_id", "hash", name=op.f("uq_quicksaves_environment_id_hash")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "update_logs",
        sa.Column("update_log_id", INTEGER, nullable=False),
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("task_id", INTEGER, nullable=False),
        sa.Column("hash_before", sa.Text(), nullable=False),
        sa.Column("hash_after", sa.Text(), nullable=False),
        sa.Column("core", sa.Text(), nullable=False),
        sa.Column("core_previous", sa.Text(), nullable=False),
        sa.Column("plugin_count", INTEGER, nullable=False),
        sa.Column("theme_count", INTEGER, nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("finished_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_update_logs_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("update_log_id", name=op.f("pk_update_logs")),
        sa.UniqueConstraint("task_id", name=op.f("uq_update_logs_task_id")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("update_logs", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_update_logs_environment_id"), ["environment_id"], unique=False)

    op.create_table(
        "update_rules",
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("core", sa.String(40), nullable=False),
        sa.Column("window", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("window_used_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_update_rules_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("environment_id", name=op.f("pk_update_rules")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "sandbox_tokens",
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("quicksave_id", INTEGER, nullable=False),
        sa.Column("user_id", INTEGER, nullable=False),
        sa.Column("include_database", sa.Boolean(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["quicksave_id"],
            ["quicksaves.quicksave_id"],
            name=op.f("fk_sandbox_tokens_quicksave_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.user_id"], name=op.f("fk_sandbox_tokens_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("token_hash", name=op.f("pk_sandbox_tokens")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("sandbox_tokens", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_sandbox_tokens_quicksave_id"), ["quicksave_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_sandbox_tokens_user_id"), ["user_id"], unique=False)

    op.create_table(
        "updates",
        sa.Column("update_id", INTEGER, nullable=False),
        sa.Column("update_log_id", INTEGER, nullable=False),
        sa.Column("type", sa.String(40), nullable=False),
        sa.Column("slug", sa.Text(), nullable=False),
        sa.Column("file", sa.Text(), nullable=False),
        sa.Column("version_before", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("status", sa.String(40), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("database_changed", sa.Boolean(), nullable=False),
        sa.Column("backup_id", sa.Text(), nullable=True),
        sa.Column("health_before", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["update_log_id"], ["update_logs.update_log_id"], name=op.f("fk_updates_update_log_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("update_id", name=op.f("pk_updates")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("updates", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_updates_update_log_id"), ["update_log_id"], unique=False)
