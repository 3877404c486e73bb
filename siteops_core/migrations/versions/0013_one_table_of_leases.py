"""One table of leases."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "leases",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("holder", sa.Text(), nullable=False),
        sa.Column("process", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_leases")),
        sqlite_autoincrement=True,
    )
    op.drop_table("domain_locks")
    op.drop_column("provider_actions", "holder")
    for table in ("provider_actions", "recurring_runs", "tasks"):
        op.drop_column(table, "lease_until")
    op.add_column("updates", sa.Column("was_interrupted", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute("UPDATE updates SET was_interrupted = (reason = 'It was interrupted, and put back.')")
