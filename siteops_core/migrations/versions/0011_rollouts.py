"""Rollouts."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "rollouts",
        sa.Column("rollout_id", INTEGER, nullable=False),
        sa.Column("user_id", INTEGER, nullable=True),
        sa.Column("type", sa.String(40), nullable=False),
        sa.Column("slug", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=True),
        sa.Column("package_url", sa.Text(), nullable=False),
        sa.Column("soak_seconds", INTEGER, nullable=False),
        sa.Column("max_failures", INTEGER, nullable=False),
        sa.Column("status", sa.String(40), nullable=False),
        sa.Column("wave", INTEGER, nullable=False),
        sa.Column("soak_until", sa.DateTime(), nullable=True),
        sa.Column("failures", INTEGER, nullable=False),
        sa.Column("reverting", sa.Boolean(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("rollout_id", name=op.f("pk_rollouts")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("rollouts", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_rollouts_due_at"), ["due_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_rollouts_user_id"), ["user_id"], unique=False)

    op.create_table(
        "rollout_targets",
        sa.Column("target_id", INTEGER, nullable=False),
        sa.Column("rollout_id", INTEGER, nullable=False),
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("wave", INTEGER, nullable=False),
        sa.Column("status", sa.String(40), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("job_id", INTEGER, nullable=True),
        sa.Column("update_id", INTEGER, nullable=True),
        sa.Column("is_done", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_rollout_targets_environment_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["rollout_id"], ["rollouts.rollout_id"], name=op.f("fk_rollout_targets_rollout_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["update_id"], ["updates.update_id"], name=op.f("fk_rollout_targets_update_id"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("target_id", name=op.f("pk_rollout_targets")),
        sa.UniqueConstraint("rollout_id", "environment_id", name=op.f("uq_rollout_targets_rollout_id_environment_id")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("rollout_targets", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_rollout_targets_environment_id"), ["environment_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_rollout_targets_update_id"), ["update_id"], unique=False)
