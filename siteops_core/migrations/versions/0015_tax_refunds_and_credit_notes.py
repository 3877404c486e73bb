"""Tax, refunds and credit notes."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "account_tax",
        sa.Column("account_id", INTEGER, autoincrement=False, nullable=False),
        sa.Column("treatment", sa.String(40), nullable=False),
        sa.Column("tax_number", sa.Text(), nullable=False),
        sa.Column("country", sa.Text(), nullable=False),
        sa.Column("region", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["account_id"], ["accounts.account_id"], name=op.f("fk_account_tax_account_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("account_id", name=op.f("pk_account_tax")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "credit_notes",
        sa.Column("credit_note_id", INTEGER, nullable=False),
        sa.Column("number", INTEGER, nullable=False),
        sa.Column("invoice_id", INTEGER, nullable=False),
        sa.Column("total", sa.BigInteger(), nullable=False),
        sa.Column("taxes", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("mail_due_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["invoice_id"], ["invoices.invoice_id"], name=op.f("fk_credit_notes_invoice_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("credit_note_id", name=op.f("pk_credit_notes")),
        sa.UniqueConstraint("number", name=op.f("uq_credit_notes_number")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("credit_notes", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_credit_notes_invoice_id"), ["invoice_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_credit_notes_mail_due_at"), ["mail_due_at"], unique=False)

    op.create_table(
        "refunds",
        sa.Column("refund_id", INTEGER, nullable=False),
        sa.Column("invoice_id", INTEGER, nullable=False),
        sa.Column("reference", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("failures", INTEGER, nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["invoice_id"], ["invoices.invoice_id"], name=op.f("fk_refunds_invoice_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("refund_id", name=op.f("pk_refunds")),
        sa.UniqueConstraint("invoice_id", "reference", name=op.f("uq_refunds_invoice_id_reference")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("refunds", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_refunds_due_at"), ["due_at"], unique=False)

    op.add_column("charges", sa.Column("method_is_new", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("invoices", sa.Column("taxes", sa.JSON(none_as_null=True), nullable=False, server_default="[]"))
    op.add_column("invoices", sa.Column("lines_include_tax", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("invoices", sa.Column("locale", sa.Text(), nullable=False, server_default="en"))
    for name in ("tax_note", "issuer_tax_number", "customer_tax_number"):
        op.add_column("invoices", sa.Column(name, sa.Text(), nullable=False, server_default=""))
