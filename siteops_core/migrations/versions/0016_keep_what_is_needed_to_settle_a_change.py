"""Keep what is needed to settle a change."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("changes_under_way", sa.Column("environment_id", INTEGER, nullable=True))
    op.add_column("changes_under_way", sa.Column("unsettled", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("changes_under_way", sa.Column("settle_at", sa.DateTime(), nullable=True))
    op.add_column("changes_under_way", sa.Column("attempts", INTEGER, server_default="0", nullable=False))
    op.create_index("ix_changes_under_way_environment_id", "changes_under_way", ["environment_id"])
    op.create_index("ix_changes_under_way_settle_at", "changes_under_way", ["settle_at"])
