"""Alerts, channels and incidents."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
MAILED = (
    ("backup_repositories", "is_reported"),
    ("domains", "warned_at_days"),
    ("domains", "reported_overlap"),
    ("email_checks", "is_reported"),
    ("outages", "is_news"),
    ("schedule_turns", "alerted_at"),
    ("uptime_monitors", "warned_days"),
    ("uptime_monitors", "warned_expiry"),
)


def upgrade() -> None:
    op.create_table(
        "alerts",
        sa.Column("alert_id", INTEGER, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("severity", sa.String(40), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("evidence", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("site_id", INTEGER, nullable=True),
        sa.Column("environment_id", INTEGER, nullable=True),
        sa.Column("environment", sa.Text(), nullable=True),
        sa.Column("links", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=True),
        sa.Column("group", sa.Text(), nullable=False),
        sa.Column("raised_at", sa.DateTime(), nullable=False),
        sa.Column("cleared_at", sa.DateTime(), nullable=True),
        sa.Column("acknowledged_by", sa.Text(), nullable=True),
        sa.Column("snoozed_until", sa.DateTime(), nullable=True),
        sa.Column("marks", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("unmailed", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("mailed_at", sa.DateTime(), nullable=True),
        sa.Column("held_until", sa.DateTime(), nullable=True),
        sa.Column("announce_at", sa.DateTime(), nullable=True),
        sa.Column("was_announced", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("alert_id", name=op.f("pk_alerts")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("alerts", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_alerts_announce_at"), ["announce_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_alerts_environment_id"), ["environment_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_alerts_kind_cleared_at"), ["kind", "cleared_at"], unique=False)

    op.create_table(
        "channels",
        sa.Column("channel_id", INTEGER, nullable=False),
        sa.Column("user_id", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("provider", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("severity", sa.String(40), nullable=False),
        sa.Column("kinds", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("account_ids", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("labels", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("error", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("fk_channels_user_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("channel_id", name=op.f("pk_channels")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("channels", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_channels_user_id"), ["user_id"], unique=False)

    op.create_table(
        "channel_messages",
        sa.Column("message_id", INTEGER, nullable=False),
        sa.Column("channel_id", INTEGER, nullable=False),
        sa.Column("notice", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("failures", INTEGER, nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["channel_id"], ["channels.channel_id"], name=op.f("fk_channel_messages_channel_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("message_id", name=op.f("pk_channel_messages")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("channel_messages", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_channel_messages_channel_id"), ["channel_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_channel_messages_due_at"), ["due_at"], unique=False)

    op.create_table(
        "incidents",
        sa.Column("incident_id", INTEGER, nullable=False),
        sa.Column("outage_id", INTEGER, nullable=False),
        sa.Column("part_of", INTEGER, nullable=True),
        sa.Column("group", sa.Text(), nullable=False),
        sa.Column("diagnosed_at", sa.DateTime(), nullable=True),
        sa.Column("diagnosis", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["outage_id"], ["outages.outage_id"], name=op.f("fk_incidents_outage_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("incident_id", name=op.f("pk_incidents")),
        sa.UniqueConstraint("outage_id", name=op.f("uq_incidents_outage_id")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("incidents", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_incidents_part_of"), ["part_of"], unique=False)

    op.create_table(
        "unexplained_changes",
        sa.Column("quicksave_id", INTEGER, autoincrement=False, nullable=False),
        sa.Column("paths", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["quicksave_id"],
            ["quicksaves.quicksave_id"],
            name=op.f("fk_unexplained_changes_quicksave_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("quicksave_id", name=op.f("pk_unexplained_changes")),
        sqlite_autoincrement=True,
    )
    op.drop_table("exposures")
    op.drop_index("ix_outages_is_news", "outages")
    for table, column in MAILED:
        op.drop_column(table, column)
