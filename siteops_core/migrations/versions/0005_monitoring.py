"""Monitoring."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "captures",
        sa.Column("capture_id", INTEGER, nullable=False),
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("git_commit", sa.Text(), nullable=False),
        sa.Column("images", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_captures_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("capture_id", name=op.f("pk_captures")),
        sa.UniqueConstraint(
            "environment_id", "created_at", "git_commit", name=op.f("uq_captures_environment_id_created_at_git_commit")
        ),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "known_page_code",
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("marks", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_known_page_code_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("environment_id", name=op.f("pk_known_page_code")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "outages",
        sa.Column("outage_id", INTEGER, nullable=False),
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("ended_at", sa.DateTime(), nullable=True),
        sa.Column("problem", sa.Text(), nullable=False),
        sa.Column("is_news", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_outages_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("outage_id", name=op.f("pk_outages")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("outages", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_outages_environment_id"), ["environment_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_outages_is_news"), ["is_news"], unique=False)

    op.create_table(
        "page_logins",
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("username", sa.Text(), nullable=False),
        sa.Column("password", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_page_logins_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("environment_id", name=op.f("pk_page_logins")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "performance_samples",
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("time", INTEGER, nullable=False),
        sa.Column("code", INTEGER, nullable=True),
        sa.Column("resp", sa.Double(), nullable=True),
        sa.Column("db", INTEGER, nullable=True),
        sa.Column("load", sa.Double(), nullable=True),
        sa.Column("workers", INTEGER, nullable=True),
        sa.Column("max_workers", INTEGER, nullable=True),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_performance_samples_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("environment_id", "time", name=op.f("pk_performance_samples")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "sampled_environments",
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_sampled_environments_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("environment_id", name=op.f("pk_sampled_environments")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "uptime_days",
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("checks", INTEGER, nullable=False),
        sa.Column("good_checks", INTEGER, nullable=False),
        sa.Column("response_ms", INTEGER, nullable=False),
        sa.Column("watched_ms", INTEGER, nullable=False),
        sa.Column("down_ms", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_uptime_days_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("environment_id", "day", name=op.f("pk_uptime_days")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "uptime_monitors",
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column("state", sa.String(40), nullable=False),
        sa.Column("since", sa.DateTime(), nullable=True),
        sa.Column("checked_at", sa.DateTime(), nullable=True),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("status_code", INTEGER, nullable=True),
        sa.Column("response_ms", INTEGER, nullable=True),
        sa.Column("failures", INTEGER, nullable=False),
        sa.Column("failing_since", sa.DateTime(), nullable=True),
        sa.Column("cut_off", sa.Boolean(), nullable=False),
        sa.Column("certificate_expires_at", sa.DateTime(), nullable=True),
        sa.Column("certificate_warning", INTEGER, nullable=True),
        sa.Column("warned_days", INTEGER, nullable=True),
        sa.Column("warned_expiry", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_uptime_monitors_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("environment_id", name=op.f("pk_uptime_monitors")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("uptime_monitors", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_uptime_monitors_due_at"), ["due_at"], unique=False)
