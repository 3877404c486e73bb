"""Order sites from an index, and notice each change to one."""

import sqlalchemy as sa
from alembic import op

revision = "0026"
down_revision = "0025"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    in_any_locale = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
    op.add_column("sites", sa.Column("sort_name", in_any_locale, server_default="", nullable=False))
    for table in ("sites", "environments"):
        op.add_column(table, sa.Column("revision", INTEGER, server_default="0", nullable=False))
    db = op.get_bind()
    sites = db.execute(sa.text("SELECT site_id, name FROM sites"))
    if names := [{"id": site_id, "name": name.lower()} for site_id, name in sites]:
        db.execute(sa.text("UPDATE sites SET sort_name = :name WHERE site_id = :id"), names)
    op.create_index("ix_environments_site_id_revision", "environments", ["site_id", "revision"])
    columns = ["sort_name", "site_id", "status", "revision", "updated_at", "key_id", "customer_id"]
    op.create_index("ix_sites_in_order", "sites", columns)
