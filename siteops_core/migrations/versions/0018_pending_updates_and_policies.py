"""Pending updates and policies."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "neglected_components",
        sa.Column("type", sa.String(40), nullable=False),
        sa.Column("slug", sa.Text(), nullable=False),
        sa.Column("state", sa.String(40), nullable=False),
        sa.PrimaryKeyConstraint("type", "slug", name=op.f("pk_neglected_components")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "update_policies",
        sa.Column("update_policy_id", INTEGER, nullable=False),
        sa.Column("account_id", INTEGER, nullable=True),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("wait_days", INTEGER, nullable=True),
        sa.Column("approve_major", sa.Boolean(), nullable=True),
        sa.Column("window", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["account_id"], ["accounts.account_id"], name=op.f("fk_update_policies_account_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("update_policy_id", name=op.f("pk_update_policies")),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_update_policies_account_id", "update_policies", ["account_id"])

    op.create_table(
        "update_offers",
        sa.Column("offer_id", INTEGER, nullable=False),
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("type", sa.String(40), nullable=False),
        sa.Column("slug", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("installed", sa.Text(), nullable=False),
        sa.Column("obstacle", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("seen_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_update_offers_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("offer_id", name=op.f("pk_update_offers")),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_update_offers_environment_id", "update_offers", ["environment_id"])
    op.create_index(
        "ix_update_offers_release",
        "update_offers",
        ["slug", "type", "version", "installed", "obstacle", "environment_id", "title", "seen_at"],
    )

    op.create_table(
        "update_surveys",
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("asked_at", sa.DateTime(), nullable=False),
        sa.Column("error", sa.Text(), nullable=False),
        sa.Column("plan_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_update_surveys_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("environment_id", name=op.f("pk_update_surveys")),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_update_surveys_plan_at", "update_surveys", ["plan_at"])

    op.add_column("rollout_targets", sa.Column("missed_checks", INTEGER, nullable=False, server_default="0"))
    op.add_column("rollout_targets", sa.Column("ended_at", sa.DateTime(), nullable=True))

    op.add_column("rollouts", sa.Column("origin", sa.String(40), nullable=False, server_default="person"))
    op.add_column(
        "rollouts", sa.Column("include_switched_off", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.create_index("ix_rollouts_slug_version", "rollouts", ["slug", "version"])

    op.add_column("update_rules", sa.Column("wait_days", INTEGER, nullable=True))
    op.add_column("update_rules", sa.Column("approve_major", sa.Boolean(), nullable=True))
    op.add_column("update_rules", sa.Column("page_texts", sa.JSON(none_as_null=True), nullable=True))
    op.drop_column("update_rules", "window_used_at")

    op.add_column("updates", sa.Column("notes", sa.Text(), nullable=False, server_default=""))
    op.add_column("updates", sa.Column("errors_logged", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("updates", sa.Column("task_id", INTEGER, nullable=True))
    op.add_column("updates", sa.Column("rescue_at", sa.DateTime(), nullable=True))
    op.add_column("updates", sa.Column("rescue_tries", INTEGER, nullable=False, server_default="0"))
    op.create_index("ix_updates_rescue_at", "updates", ["rescue_at"])
    op.create_index("ix_updates_slug_version", "updates", ["slug", "version"])
