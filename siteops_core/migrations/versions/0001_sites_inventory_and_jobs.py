"""Sites, inventory and jobs."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "accounts",
        sa.Column("account_id", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("defaults", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("plan", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("account_id", name=op.f("pk_accounts")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "activity",
        sa.Column("activity_log_id", INTEGER, nullable=False),
        sa.Column("user_id", INTEGER, nullable=False),
        sa.Column("account_id", INTEGER, nullable=True),
        sa.Column("payer_id", INTEGER, nullable=True),
        sa.Column("needs", sa.String(40), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("entity_type", sa.Text(), nullable=False),
        sa.Column("entity_id", INTEGER, nullable=True),
        sa.Column("entity_name", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("context", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("ip_address", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("activity_log_id", name=op.f("pk_activity")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("activity", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_activity_account_id"), ["account_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_activity_action"), ["action"], unique=False)
        batch_op.create_index(batch_op.f("ix_activity_created_at"), ["created_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_activity_entity_type"), ["entity_type"], unique=False)
        batch_op.create_index(batch_op.f("ix_activity_payer_id"), ["payer_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_activity_user_id"), ["user_id"], unique=False)

    op.create_table(
        "components",
        sa.Column("component_id", INTEGER, nullable=False),
        sa.Column("type", sa.String(40), nullable=False),
        sa.Column("slug", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("component_id", name=op.f("pk_components")),
        sa.UniqueConstraint("slug", "type", "title", name=op.f("uq_components_slug_type_title")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "jobs",
        sa.Column("job_id", INTEGER, nullable=False),
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("user_id", INTEGER, nullable=True),
        sa.Column("operation", sa.Text(), nullable=False),
        sa.Column("status", sa.String(40), nullable=False),
        sa.Column("total", INTEGER, nullable=False),
        sa.Column("remaining", INTEGER, nullable=False),
        sa.Column("revision", INTEGER, nullable=False),
        sa.Column("progress", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("finished_at", sa.DateTime(), nullable=True),
        sa.Column("arguments", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("job_id", name=op.f("pk_jobs")),
        sa.UniqueConstraint("token", name=op.f("uq_jobs_token")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("jobs", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_jobs_finished_at"), ["finished_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_jobs_status"), ["status"], unique=False)
        batch_op.create_index(batch_op.f("ix_jobs_user_id"), ["user_id"], unique=False)

    op.create_table(
        "outgoing_mail",
        sa.Column("mail_id", INTEGER, nullable=False),
        sa.Column("recipients", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("attempts", INTEGER, nullable=False),
        sa.Column("last_error", sa.Text(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("mail_id", name=op.f("pk_outgoing_mail")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("outgoing_mail", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_outgoing_mail_due_at"), ["due_at"], unique=False)

    op.create_table(
        "pending_reports",
        sa.Column("report_id", INTEGER, nullable=False),
        sa.Column("topic", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("attempts", INTEGER, nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("report_id", name=op.f("pk_pending_reports")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("pending_reports", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_pending_reports_due_at"), ["due_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_pending_reports_topic"), ["topic"], unique=False)

    op.create_table(
        "recurring_runs",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=True),
        sa.Column("finished_at", sa.DateTime(), nullable=True),
        sa.Column("lease_until", sa.DateTime(), nullable=True),
        sa.Column("error", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_recurring_runs")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "stored_values",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_stored_values")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "totals",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("labels", sa.Text(), nullable=False),
        sa.Column("value", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("name", "labels", name=op.f("pk_totals")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "users",
        sa.Column("user_id", INTEGER, nullable=False),
        sa.Column("username", sa.Text(), nullable=False),
        sa.Column("email", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("first_name", sa.Text(), nullable=False),
        sa.Column("last_name", sa.Text(), nullable=False),
        sa.Column("is_admin", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("user_id", name=op.f("pk_users")),
        sa.UniqueConstraint("email", name=op.f("uq_users_email")),
        sa.UniqueConstraint("username", name=op.f("uq_users_username")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "workers",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("queue", sa.Text(), nullable=False),
        sa.Column("seen_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_workers")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "application_passwords",
        sa.Column("uuid", sa.Text(), nullable=False),
        sa.Column("user_id", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("last_used_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.user_id"], name=op.f("fk_application_passwords_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("uuid", name=op.f("pk_application_passwords")),
        sa.UniqueConstraint("password_hash", name=op.f("uq_application_passwords_password_hash")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("application_passwords", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_application_passwords_user_id"), ["user_id"], unique=False)

    op.create_table(
        "memberships",
        sa.Column("membership_id", INTEGER, nullable=False),
        sa.Column("account_id", INTEGER, nullable=False),
        sa.Column("user_id", INTEGER, nullable=False),
        sa.Column("level", sa.String(40), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["account_id"], ["accounts.account_id"], name=op.f("fk_memberships_account_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.user_id"], name=op.f("fk_memberships_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("membership_id", name=op.f("pk_memberships")),
        sa.UniqueConstraint("user_id", "account_id", name=op.f("uq_memberships_user_id_account_id")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("memberships", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_memberships_account_id"), ["account_id"], unique=False)

    op.create_table(
        "ssh_keys",
        sa.Column("key_id", INTEGER, nullable=False),
        sa.Column("user_id", INTEGER, nullable=True),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("private_key", sa.Text(), nullable=False),
        sa.Column("public_key", sa.Text(), nullable=False),
        sa.Column("main", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.user_id"], name=op.f("fk_ssh_keys_user_id"), ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("key_id", name=op.f("pk_ssh_keys")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "tasks",
        sa.Column("task_id", INTEGER, nullable=False),
        sa.Column("job_id", INTEGER, nullable=False),
        sa.Column("site_id", INTEGER, nullable=True),
        sa.Column("environment_id", INTEGER, nullable=True),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("queue", sa.Text(), nullable=False),
        sa.Column("lane", sa.String(40), nullable=False),
        sa.Column("priority", INTEGER, nullable=False),
        sa.Column("locks", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("state", sa.String(40), nullable=False),
        sa.Column("waits_for", sa.Text(), nullable=True),
        sa.Column("queued_at", sa.DateTime(), nullable=False),
        sa.Column("attempt", INTEGER, nullable=False),
        sa.Column("lease_until", sa.DateTime(), nullable=True),
        sa.Column("started_at", sa.DateTime(), nullable=True),
        sa.Column("finished_at", sa.DateTime(), nullable=True),
        sa.Column("ok", sa.Boolean(), nullable=False),
        sa.Column("exit_code", INTEGER, nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("error_code", sa.Text(), nullable=True),
        sa.Column("result", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.job_id"], name=op.f("fk_tasks_job_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("task_id", name=op.f("pk_tasks")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("tasks", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_tasks_environment_id"), ["environment_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_tasks_job_id"), ["job_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_tasks_state_waits_for"), ["state", "waits_for"], unique=False)

    op.create_table(
        "held_locks",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("slot", INTEGER, nullable=False),
        sa.Column("task_id", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(["task_id"], ["tasks.task_id"], name=op.f("fk_held_locks_task_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("name", "slot", name=op.f("pk_held_locks")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("held_locks", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_held_locks_task_id"), ["task_id"], unique=False)

    op.create_table(
        "sites",
        sa.Column("site_id", INTEGER, nullable=False),
        sa.Column("account_id", INTEGER, nullable=False),
        sa.Column("customer_id", INTEGER, nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("status", sa.String(40), nullable=False),
        sa.Column("provider", sa.Text(), nullable=False),
        sa.Column("provider_id", INTEGER, nullable=True),
        sa.Column("provider_site_id", sa.Text(), nullable=False),
        sa.Column("key_id", INTEGER, nullable=True),
        sa.Column("queue", sa.Text(), nullable=False),
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("environment_vars", sa.Text(), nullable=True),
        sa.Column("details", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["account_id"], ["accounts.account_id"], name=op.f("fk_sites_account_id")),
        sa.ForeignKeyConstraint(
            ["customer_id"], ["accounts.account_id"], name=op.f("fk_sites_customer_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["key_id"], ["ssh_keys.key_id"], name=op.f("fk_sites_key_id"), ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("site_id", name=op.f("pk_sites")),
        sa.UniqueConstraint("site", name=op.f("uq_sites_site")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("sites", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_sites_account_id"), ["account_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_sites_customer_id"), ["customer_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_sites_provider_id"), ["provider_id"], unique=False)

    op.create_table(
        "task_output",
        sa.Column("output_id", INTEGER, nullable=False),
        sa.Column("job_id", INTEGER, nullable=False),
        sa.Column("task_id", INTEGER, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.job_id"], name=op.f("fk_task_output_job_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["task_id"], ["tasks.task_id"], name=op.f("fk_task_output_task_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("output_id", name=op.f("pk_task_output")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("task_output", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_task_output_job_id"), ["job_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_task_output_task_id"), ["task_id"], unique=False)

    op.create_table(
        "environments",
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("site_id", INTEGER, nullable=False),
        sa.Column("environment", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("port", INTEGER, nullable=False),
        sa.Column("protocol", sa.Text(), nullable=False),
        sa.Column("username", sa.Text(), nullable=False),
        sa.Column("password", sa.Text(), nullable=False),
        sa.Column("home_directory", sa.Text(), nullable=False),
        sa.Column("login_is_trusted", sa.Boolean(), nullable=False),
        sa.Column("host_key", sa.Text(), nullable=False),
        sa.Column("offered_host_key", sa.Text(), nullable=False),
        sa.Column("home_url", sa.Text(), nullable=False),
        sa.Column("core", sa.Text(), nullable=False),
        sa.Column("core_verify_checksums", INTEGER, nullable=True),
        sa.Column("php_version", sa.Text(), nullable=False),
        sa.Column("php_memory", sa.Text(), nullable=False),
        sa.Column("subsite_count", INTEGER, nullable=False),
        sa.Column("storage", INTEGER, nullable=False),
        sa.Column("visits", INTEGER, nullable=False),
        sa.Column("restic_cache", INTEGER, nullable=False),
        sa.Column("screenshot_base", sa.Text(), nullable=False),
        sa.Column("synced_at", sa.DateTime(), nullable=True),
        sa.Column("sync_error", sa.Text(), nullable=False),
        sa.Column("monitor_enabled", sa.Boolean(), nullable=False),
        sa.Column("updates_enabled", sa.Boolean(), nullable=False),
        sa.Column("updates_exclude_plugins", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("updates_exclude_themes", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("capture_pages", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("fathom", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("database_name", sa.Text(), nullable=False),
        sa.Column("database_username", sa.Text(), nullable=False),
        sa.Column("database_password", sa.Text(), nullable=False),
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("offload_enabled", sa.Boolean(), nullable=False),
        sa.Column("offload_provider", sa.Text(), nullable=False),
        sa.Column("offload_bucket", sa.Text(), nullable=False),
        sa.Column("offload_path", sa.Text(), nullable=False),
        sa.Column("offload_access_key", sa.Text(), nullable=False),
        sa.Column("offload_secret_key", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("details", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("users", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["site_id"], ["sites.site_id"], name=op.f("fk_environments_site_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("environment_id", name=op.f("pk_environments")),
        sa.UniqueConstraint("site_id", "environment", name=op.f("uq_environments_site_id_environment")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "shares",
        sa.Column("share_id", INTEGER, nullable=False),
        sa.Column("account_id", INTEGER, nullable=False),
        sa.Column("site_id", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["account_id"], ["accounts.account_id"], name=op.f("fk_shares_account_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["site_id"], ["sites.site_id"], name=op.f("fk_shares_site_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("share_id", name=op.f("pk_shares")),
        sa.UniqueConstraint("account_id", "site_id", name=op.f("uq_shares_account_id_site_id")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("shares", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_shares_site_id"), ["site_id"], unique=False)

    op.create_table(
        "installs",
        sa.Column("install_id", INTEGER, nullable=False),
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("component_id", INTEGER, nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("file", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["component_id"], ["components.component_id"], name=op.f("fk_installs_component_id")),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_installs_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("install_id", name=op.f("pk_installs")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("installs", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_installs_component_id_version_status_environment_id"),
            ["component_id", "version", "status", "environment_id"],
            unique=False,
        )
        batch_op.create_index(batch_op.f("ix_installs_environment_id"), ["environment_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_installs_hash"), ["hash"], unique=False)
