"""Labels that can be searched."""

import unicodedata

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "site_labels",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("site_id", INTEGER, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["site_id"], ["sites.site_id"], name=op.f("fk_site_labels_site_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("key", "site_id", name=op.f("pk_site_labels")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("site_labels", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_site_labels_site_id"), ["site_id"], unique=False)
    _index_stored_labels()


def _index_stored_labels() -> None:
    sites = sa.table("sites", sa.column("site_id"), sa.column("details", sa.JSON()))
    rows: dict[tuple[int, str], str] = {}
    for site_id, details in op.get_bind().execute(sa.select(sites)):
        stored = details.get("labels")
        for each in stored if isinstance(stored, list) else ():
            text = each.get("type") if isinstance(each, dict) else each
            if type(text) in (str, int) and (text := str(text).strip()):
                rows.setdefault((site_id, unicodedata.normalize("NFC", text.casefold())[:255]), text[:255])
    labels = sa.table("site_labels", sa.column("site_id"), sa.column("key"), sa.column("text"))
    op.bulk_insert(labels, [{"site_id": site_id, "key": key, "text": text} for (site_id, key), text in rows.items()])
