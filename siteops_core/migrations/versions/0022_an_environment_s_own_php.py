"""An environment's own PHP."""

import sqlalchemy as sa
from alembic import op

revision = "0022"
down_revision = "0021"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    with op.batch_alter_table("environments", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.add_column(sa.Column("php_path", sa.Text(), server_default="", nullable=False))
