"""Plans, invoices, payments and reports."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "invoice_counter",
        sa.Column("counter_id", INTEGER, autoincrement=False, nullable=False),
        sa.Column("last_number", INTEGER, nullable=False),
        sa.PrimaryKeyConstraint("counter_id", name=op.f("pk_invoice_counter")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "newsletter_posts",
        sa.Column("newsletter_id", INTEGER, nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("published", sa.Boolean(), nullable=False),
        sa.Column("mailed_at", sa.DateTime(), nullable=True),
        sa.Column("mailed_to", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("newsletter_id", name=op.f("pk_newsletter_posts")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "billing_addresses",
        sa.Column("user_id", INTEGER, autoincrement=False, nullable=False),
        sa.Column("address", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.user_id"], name=op.f("fk_billing_addresses_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("user_id", name=op.f("pk_billing_addresses")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "invoices",
        sa.Column("invoice_id", INTEGER, nullable=False),
        sa.Column("number", INTEGER, nullable=False),
        sa.Column("account_id", INTEGER, nullable=True),
        sa.Column("account_name", sa.Text(), nullable=False),
        sa.Column("issuer", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("billed_to", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("first_day", sa.Date(), nullable=False),
        sa.Column("last_day", sa.Date(), nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("total", sa.BigInteger(), nullable=False),
        sa.Column("settles", sa.Date(), nullable=True),
        sa.Column("status", sa.String(40), nullable=False),
        sa.Column("failure", sa.Text(), nullable=False),
        sa.Column("paid_at", sa.DateTime(), nullable=True),
        sa.Column("paid_with", sa.Text(), nullable=False),
        sa.Column("refunded", sa.BigInteger(), nullable=False),
        sa.Column("is_presented", sa.Boolean(), nullable=False),
        sa.Column("notice_due", sa.String(40), nullable=True),
        sa.Column("reminded_at", sa.DateTime(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["account_id"], ["accounts.account_id"], name=op.f("fk_invoices_account_id"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("invoice_id", name=op.f("pk_invoices")),
        sa.UniqueConstraint("account_id", "settles", name=op.f("uq_invoices_account_id_settles")),
        sa.UniqueConstraint("number", name=op.f("uq_invoices_number")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("invoices", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_invoices_notice_due"), ["notice_due"], unique=False)
        batch_op.create_index(batch_op.f("ix_invoices_status"), ["status"], unique=False)

    op.create_table(
        "newsletter_deliveries",
        sa.Column("newsletter_id", INTEGER, nullable=False),
        sa.Column("user_id", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["newsletter_id"],
            ["newsletter_posts.newsletter_id"],
            name=op.f("fk_newsletter_deliveries_newsletter_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.user_id"], name=op.f("fk_newsletter_deliveries_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("newsletter_id", "user_id", name=op.f("pk_newsletter_deliveries")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("newsletter_deliveries", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_newsletter_deliveries_user_id"), ["user_id"], unique=False)

    op.create_table(
        "payment_customers",
        sa.Column("user_id", INTEGER, nullable=False),
        sa.Column("provider", sa.Text(), nullable=False),
        sa.Column("remote_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.user_id"], name=op.f("fk_payment_customers_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("user_id", "provider", name=op.f("pk_payment_customers")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "payment_methods",
        sa.Column("method_id", INTEGER, nullable=False),
        sa.Column("user_id", INTEGER, nullable=False),
        sa.Column("provider", sa.Text(), nullable=False),
        sa.Column("remote_id", sa.Text(), nullable=False),
        sa.Column("customer_ref", sa.Text(), nullable=False),
        sa.Column("kind", sa.String(40), nullable=False),
        sa.Column("bank_token", sa.Text(), nullable=True),
        sa.Column("brand", sa.Text(), nullable=False),
        sa.Column("last4", sa.Text(), nullable=False),
        sa.Column("expires", sa.Text(), nullable=False),
        sa.Column("account_type", sa.Text(), nullable=False),
        sa.Column("pending_setup", sa.Text(), nullable=True),
        sa.Column("is_default", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.user_id"], name=op.f("fk_payment_methods_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("method_id", name=op.f("pk_payment_methods")),
        sa.UniqueConstraint("bank_token", name=op.f("uq_payment_methods_bank_token")),
        sa.UniqueConstraint("provider", "remote_id", name=op.f("uq_payment_methods_provider_remote_id")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("payment_methods", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_payment_methods_user_id"), ["user_id"], unique=False)

    op.create_table(
        "scheduled_reports",
        sa.Column("scheduled_report_id", INTEGER, nullable=False),
        sa.Column("user_id", INTEGER, nullable=False),
        sa.Column("account_id", INTEGER, nullable=True),
        sa.Column("site_ids", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("interval", sa.String(40), nullable=False),
        sa.Column("recipient", sa.Text(), nullable=False),
        sa.Column("next_run", sa.DateTime(), nullable=False),
        sa.Column("last_run", sa.DateTime(), nullable=True),
        sa.Column("last_error", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["account_id"], ["accounts.account_id"], name=op.f("fk_scheduled_reports_account_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.user_id"], name=op.f("fk_scheduled_reports_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("scheduled_report_id", name=op.f("pk_scheduled_reports")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("scheduled_reports", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_scheduled_reports_account_id"), ["account_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_scheduled_reports_next_run"), ["next_run"], unique=False)
        batch_op.create_index(batch_op.f("ix_scheduled_reports_user_id"), ["user_id"], unique=False)

    op.create_table(
        "charges",
        sa.Column("charge_id", INTEGER, nullable=False),
        sa.Column("invoice_id", INTEGER, nullable=False),
        sa.Column("provider", sa.Text(), nullable=False),
        sa.Column("customer_ref", sa.Text(), nullable=False),
        sa.Column("method_ref", sa.Text(), nullable=False),
        sa.Column("method_kind", sa.String(40), nullable=False),
        sa.Column("method_label", sa.Text(), nullable=False),
        sa.Column("return_url", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("remote_id", sa.Text(), nullable=True),
        sa.Column("stage", sa.String(40), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("paid_the_invoice", sa.Boolean(), nullable=False),
        sa.Column("is_disputed", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["invoice_id"], ["invoices.invoice_id"], name=op.f("fk_charges_invoice_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("charge_id", name=op.f("pk_charges")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("charges", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_charges_invoice_id"), ["invoice_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_charges_remote_id"), ["remote_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_charges_stage"), ["stage"], unique=False)

    op.create_table(
        "invoice_lines",
        sa.Column("line_id", INTEGER, nullable=False),
        sa.Column("invoice_id", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("details", sa.Text(), nullable=False),
        sa.Column("quantity", sa.Text(), nullable=False),
        sa.Column("unit_price", sa.Text(), nullable=False),
        sa.Column("total", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["invoice_id"], ["invoices.invoice_id"], name=op.f("fk_invoice_lines_invoice_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("line_id", name=op.f("pk_invoice_lines")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("invoice_lines", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_invoice_lines_invoice_id"), ["invoice_id"], unique=False)
