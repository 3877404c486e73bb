"""Refunds that the bank sent back."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.add_column("charges", sa.Column("refunded_elsewhere", sa.BigInteger(), server_default="0", nullable=False))
    op.add_column("invoices", sa.Column("refund_owed", sa.BigInteger(), server_default="0", nullable=False))
