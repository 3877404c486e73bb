"""Schedules, timelines, recipes, scripts and archived logs."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "archived_logs",
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("epoch", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("size", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("environment_id", "type", "epoch", name=op.f("pk_archived_logs")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("archived_logs", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_archived_logs_created_at"), ["created_at"], unique=False)

    op.create_table(
        "processes",
        sa.Column("process_id", INTEGER, nullable=False),
        sa.Column("user_id", INTEGER, nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("time_estimate", sa.Text(), nullable=False),
        sa.Column("repeat_interval", sa.Text(), nullable=False),
        sa.Column("repeat_quantity", sa.Text(), nullable=False),
        sa.Column("roles", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("fk_processes_user_id"), ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("process_id", name=op.f("pk_processes")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "recipes",
        sa.Column("recipe_id", INTEGER, nullable=False),
        sa.Column("user_id", INTEGER, nullable=True),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("public", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("fk_recipes_user_id"), ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("recipe_id", name=op.f("pk_recipes")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("recipes", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_recipes_user_id"), ["user_id"], unique=False)

    op.create_table(
        "process_logs",
        sa.Column("process_log_id", INTEGER, nullable=False),
        sa.Column("process_id", INTEGER, nullable=True),
        sa.Column("user_id", INTEGER, nullable=True),
        sa.Column("author_name", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("description_html", sa.Text(), nullable=False),
        sa.Column("public", sa.Boolean(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("completed_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["process_id"], ["processes.process_id"], name=op.f("fk_process_logs_process_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.user_id"], name=op.f("fk_process_logs_user_id"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("process_log_id", name=op.f("pk_process_logs")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("process_logs", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_process_logs_created_at"), ["created_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_process_logs_user_id"), ["user_id"], unique=False)

    op.create_table(
        "process_log_files",
        sa.Column("process_log_file_id", INTEGER, nullable=False),
        sa.Column("process_log_id", INTEGER, nullable=False),
        sa.Column("site_id", INTEGER, nullable=True),
        sa.Column("file_path", sa.Text(), nullable=False),
        sa.Column("change_type", sa.Text(), nullable=False),
        sa.Column("hunks", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("lines_added", INTEGER, nullable=False),
        sa.Column("lines_removed", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["process_log_id"],
            ["process_logs.process_log_id"],
            name=op.f("fk_process_log_files_process_log_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["site_id"], ["sites.site_id"], name=op.f("fk_process_log_files_site_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("process_log_file_id", name=op.f("pk_process_log_files")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("process_log_files", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_process_log_files_process_log_id"), ["process_log_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_process_log_files_site_id"), ["site_id"], unique=False)

    op.create_table(
        "process_log_sites",
        sa.Column("process_log_id", INTEGER, nullable=False),
        sa.Column("site_id", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["process_log_id"],
            ["process_logs.process_log_id"],
            name=op.f("fk_process_log_sites_process_log_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["site_id"], ["sites.site_id"], name=op.f("fk_process_log_sites_site_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("process_log_id", "site_id", name=op.f("pk_process_log_sites")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("process_log_sites", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_process_log_sites_site_id"), ["site_id"], unique=False)

    op.create_table(
        "log_bookmarks",
        sa.Column("environment_id", INTEGER, autoincrement=False, nullable=False),
        sa.Column("bookmarks", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_log_bookmarks_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("environment_id", name=op.f("pk_log_bookmarks")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "placed_logins",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("clear_at", sa.DateTime(), nullable=False),
        sa.Column("attempts", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_placed_logins_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_placed_logins")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("placed_logins", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_placed_logins_clear_at"), ["clear_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_placed_logins_environment_id"), ["environment_id"], unique=False)

    op.create_table(
        "schedule_turns",
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("schedule", sa.Text(), nullable=False),
        sa.Column("period_seconds", INTEGER, nullable=True),
        sa.Column("due_at", sa.DateTime(), nullable=True),
        sa.Column("owed_since", sa.DateTime(), nullable=True),
        sa.Column("job_id", INTEGER, nullable=True),
        sa.Column("started_at", sa.DateTime(), nullable=True),
        sa.Column("succeeded_at", sa.DateTime(), nullable=True),
        sa.Column("error", sa.Text(), nullable=False),
        sa.Column("alerted_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_schedule_turns_environment_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["job_id"], ["jobs.job_id"], name=op.f("fk_schedule_turns_job_id"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("environment_id", "schedule", name=op.f("pk_schedule_turns")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("schedule_turns", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_schedule_turns_job_id"), ["job_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_schedule_turns_schedule_due_at"), ["schedule", "due_at"], unique=False)

    op.create_table(
        "scheduled_scripts",
        sa.Column("script_id", INTEGER, nullable=False),
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("user_id", INTEGER, nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("run_at", sa.DateTime(), nullable=False),
        sa.Column("status", sa.String(40), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_scheduled_scripts_environment_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.user_id"], name=op.f("fk_scheduled_scripts_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("script_id", name=op.f("pk_scheduled_scripts")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("scheduled_scripts", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_scheduled_scripts_environment_id"), ["environment_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_scheduled_scripts_status_run_at"), ["status", "run_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_scheduled_scripts_user_id"), ["user_id"], unique=False)
