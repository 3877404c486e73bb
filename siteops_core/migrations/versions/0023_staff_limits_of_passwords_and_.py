"""Staff, limits of passwords and idempotency keys."""

import sqlalchemy as sa
from alembic import op

revision = "0023"
down_revision = "0022"


def upgrade() -> None:
    op.create_table(
        "idempotency_keys",
        sa.Column("key_hash", sa.Text(), nullable=False),
        sa.Column("request_hash", sa.Text(), nullable=False),
        sa.Column("attempt", sa.Text(), nullable=False),
        sa.Column("reply", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("key_hash", name=op.f("pk_idempotency_keys")),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_idempotency_keys_created_at", "idempotency_keys", ["created_at"])
    op.add_column("application_passwords", sa.Column("limits", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("users", sa.Column("is_staff", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.add_column("users", sa.Column("assigned_sites", sa.JSON(none_as_null=True), nullable=True))
