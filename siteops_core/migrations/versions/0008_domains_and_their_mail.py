"""Domains and their mail."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "domain_locks",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("holder", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_domain_locks")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "handled_mails",
        sa.Column("id_hash", sa.Text(), nullable=False),
        sa.Column("handled_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id_hash", name=op.f("pk_handled_mails")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "domains",
        sa.Column("domain_id", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("added_by_admin", sa.Boolean(), nullable=False),
        sa.Column("dns_provider", sa.Text(), nullable=False),
        sa.Column("remote_id", sa.Text(), nullable=False),
        sa.Column("provider_id", INTEGER, nullable=True),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=True),
        sa.Column("auto_renew", sa.Boolean(), nullable=True),
        sa.Column("warned_at_days", INTEGER, nullable=True),
        sa.Column("registration", sa.Text(), nullable=True),
        sa.Column("registration_at", sa.DateTime(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["provider_id"], ["providers.provider_id"], name=op.f("fk_domains_provider_id"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("domain_id", name=op.f("pk_domains")),
        sa.UniqueConstraint("name", name=op.f("uq_domains_name")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("domains", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_domains_provider_id"), ["provider_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_domains_remote_id"), ["remote_id"], unique=False)

    op.create_table(
        "domain_links",
        sa.Column("link_id", INTEGER, nullable=False),
        sa.Column("account_id", INTEGER, nullable=False),
        sa.Column("domain_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["account_id"], ["accounts.account_id"], name=op.f("fk_domain_links_account_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["domain_id"], ["domains.domain_id"], name=op.f("fk_domain_links_domain_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("link_id", name=op.f("pk_domain_links")),
        sa.UniqueConstraint("account_id", "domain_id", name=op.f("uq_domain_links_account_id_domain_id")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("domain_links", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_domain_links_domain_id"), ["domain_id"], unique=False)

    op.create_table(
        "mail_names",
        sa.Column("domain_id", INTEGER, nullable=False),
        sa.Column("purpose", sa.String(40), nullable=False),
        sa.Column("provider", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("remote_id", sa.Text(), nullable=False),
        sa.Column("smtp_password", sa.Text(), nullable=True),
        sa.Column("follow_up_at", sa.DateTime(), nullable=True),
        sa.Column("resume_as", INTEGER, nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["domain_id"], ["domains.domain_id"], name=op.f("fk_mail_names_domain_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["resume_as"], ["users.user_id"], name=op.f("fk_mail_names_resume_as"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("domain_id", "purpose", name=op.f("pk_mail_names")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("mail_names", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_mail_names_name"), ["name"], unique=False)

    op.create_table(
        "email_checks",
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("status", sa.String(40), nullable=False),
        sa.Column("error", sa.Text(), nullable=False),
        sa.Column("sent_at", sa.DateTime(), nullable=False),
        sa.Column("received_at", sa.DateTime(), nullable=True),
        sa.Column("is_reported", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_email_checks_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("environment_id", name=op.f("pk_email_checks")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "mail_deployments",
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("domain_id", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["domain_id"], ["domains.domain_id"], name=op.f("fk_mail_deployments_domain_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_mail_deployments_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("environment_id", name=op.f("pk_mail_deployments")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("mail_deployments", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_mail_deployments_domain_id"), ["domain_id"], unique=False)
