"""Security."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "advisory_attributions",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("copyrights", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_advisory_attributions")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "advisory_feeds",
        sa.Column("feed_id", INTEGER, nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("completed_at", sa.DateTime(), nullable=True),
        sa.Column("count", INTEGER, nullable=False),
        sa.Column("error", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("feed_id", name=op.f("pk_advisory_feeds")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "audited_builds",
        sa.Column("audited_build_id", INTEGER, nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("type", sa.String(40), nullable=False),
        sa.Column("slug", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("display_name", sa.Text(), nullable=False),
        sa.Column("severity", sa.String(40), nullable=True),
        sa.Column("malware", sa.Boolean(), nullable=False),
        sa.Column("key_issue", sa.Text(), nullable=False),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("date", sa.DateTime(), nullable=False),
        sa.Column("public", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("audited_build_id", name=op.f("pk_audited_builds")),
        sa.UniqueConstraint("hash", "model", name=op.f("uq_audited_builds_hash_model")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "core_update_runs",
        sa.Column("core_update_run_id", INTEGER, nullable=False),
        sa.Column("job_id", INTEGER, nullable=True),
        sa.Column("status", sa.String(40), nullable=False),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("flags", sa.Text(), nullable=False),
        sa.Column("version_requested", sa.Text(), nullable=False),
        sa.Column("version_resolved", sa.Text(), nullable=False),
        sa.Column("parallel", INTEGER, nullable=False),
        sa.Column("duration_seconds", INTEGER, nullable=False),
        sa.Column("total", INTEGER, nullable=False),
        sa.Column("updated_count", INTEGER, nullable=False),
        sa.Column("skipped_count", INTEGER, nullable=False),
        sa.Column("failed_count", INTEGER, nullable=False),
        sa.Column("probed_count", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("core_update_run_id", name=op.f("pk_core_update_runs")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("core_update_runs", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_core_update_runs_job_id"), ["job_id"], unique=False)

    op.create_table(
        "security_patches",
        sa.Column("security_patch_id", INTEGER, nullable=False),
        sa.Column("type", sa.String(40), nullable=False),
        sa.Column("slug", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("patched_version", sa.Text(), nullable=False),
        sa.Column("download_url", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("severity", sa.Text(), nullable=False),
        sa.Column("public", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("security_patch_id", name=op.f("pk_security_patches")),
        sa.UniqueConstraint("slug", "type", "version", name=op.f("uq_security_patches_slug_type_version")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "threat_tracking",
        sa.Column("tracking_id", INTEGER, nullable=False),
        sa.Column("type", sa.String(40), nullable=False),
        sa.Column("slug", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("status", sa.String(40), nullable=False),
        sa.Column("notes", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("resolved_at", sa.DateTime(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("tracking_id", name=op.f("pk_threat_tracking")),
        sa.UniqueConstraint("slug", "type", "version", name=op.f("uq_threat_tracking_slug_type_version")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "web_risk_logs",
        sa.Column("web_risk_log_id", INTEGER, nullable=False),
        sa.Column("total_sites", INTEGER, nullable=False),
        sa.Column("threats_found", INTEGER, nullable=False),
        sa.Column("errors_count", INTEGER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("details", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("web_risk_log_id", name=op.f("pk_web_risk_logs")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "advisory_flaws",
        sa.Column("flaw_id", INTEGER, nullable=False),
        sa.Column("feed_id", INTEGER, nullable=False),
        sa.Column("type", sa.String(40), nullable=False),
        sa.Column("slug", sa.Text(), nullable=False),
        sa.Column("severity", sa.String(40), nullable=True),
        sa.Column("lowest", sa.Text(), nullable=True),
        sa.Column("includes_lowest", sa.Boolean(), nullable=False),
        sa.Column("highest", sa.Text(), nullable=True),
        sa.Column("includes_highest", sa.Boolean(), nullable=False),
        sa.Column("advisory", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("vuln_type", sa.Text(), nullable=False),
        sa.Column("cve", sa.Text(), nullable=False),
        sa.Column("cvss_score", sa.Double(), nullable=True),
        sa.Column("link", sa.Text(), nullable=False),
        sa.Column("published_at", sa.DateTime(), nullable=True),
        sa.Column("patched_versions", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("remediation", sa.Text(), nullable=False),
        sa.Column("attribution", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["attribution"], ["advisory_attributions.digest"], name=op.f("fk_advisory_flaws_attribution")
        ),
        sa.ForeignKeyConstraint(
            ["feed_id"], ["advisory_feeds.feed_id"], name=op.f("fk_advisory_flaws_feed_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("flaw_id", name=op.f("pk_advisory_flaws")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("advisory_flaws", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_advisory_flaws_feed_id_slug_severity"), ["feed_id", "slug", "severity"], unique=False
        )

    op.create_table(
        "build_findings",
        sa.Column("build_finding_id", INTEGER, nullable=False),
        sa.Column("audited_build_id", INTEGER, nullable=False),
        sa.Column("finding_code", sa.Text(), nullable=False),
        sa.Column("severity", sa.String(40), nullable=False),
        sa.Column("elevated", sa.Boolean(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("vuln_type", sa.Text(), nullable=False),
        sa.Column("cve", sa.Text(), nullable=False),
        sa.Column("cvss_score", sa.Double(), nullable=True),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("wordfence_link", sa.Text(), nullable=False),
        sa.Column("discovered_at", sa.DateTime(), nullable=True),
        sa.Column("recommendation", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["audited_build_id"],
            ["audited_builds.audited_build_id"],
            name=op.f("fk_build_findings_audited_build_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("build_finding_id", name=op.f("pk_build_findings")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("build_findings", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_build_findings_audited_build_id"), ["audited_build_id"], unique=False)

    op.create_table(
        "core_update_results",
        sa.Column("core_update_result_id", INTEGER, nullable=False),
        sa.Column("core_update_run_id", INTEGER, nullable=False),
        sa.Column("site_id", INTEGER, nullable=True),
        sa.Column("environment_id", INTEGER, nullable=True),
        sa.Column("site", sa.Text(), nullable=False),
        sa.Column("home_url", sa.Text(), nullable=False),
        sa.Column("result", sa.String(40), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("core_before", sa.Text(), nullable=False),
        sa.Column("core_after", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("excerpt", sa.Text(), nullable=False),
        sa.Column("exit_code", INTEGER, nullable=True),
        sa.Column("error_class", sa.Text(), nullable=False),
        sa.Column("status", sa.String(40), nullable=False),
        sa.Column("notes", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["core_update_run_id"],
            ["core_update_runs.core_update_run_id"],
            name=op.f("fk_core_update_results_core_update_run_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("core_update_result_id", name=op.f("pk_core_update_results")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("core_update_results", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_core_update_results_core_update_run_id"), ["core_update_run_id"], unique=False
        )

    op.create_table(
        "checksum_verdicts",
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("checked", sa.String(40), nullable=False),
        sa.Column("status", sa.String(40), nullable=False),
        sa.Column("last_answer", sa.String(40), nullable=True),
        sa.Column("last_answer_at", sa.DateTime(), nullable=True),
        sa.Column("details", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_checksum_verdicts_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("environment_id", "checked", name=op.f("pk_checksum_verdicts")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("checksum_verdicts", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_checksum_verdicts_checked_last_answer"), ["checked", "last_answer"], unique=False
        )

    op.create_table(
        "exposures",
        sa.Column("environment_id", INTEGER, autoincrement=False, nullable=False),
        sa.Column("flaws", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_exposures_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("environment_id", name=op.f("pk_exposures")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "hashed_files",
        sa.Column("hashed_file_id", INTEGER, nullable=False),
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("is_core", sa.Boolean(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_hashed_files_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("hashed_file_id", name=op.f("pk_hashed_files")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("hashed_files", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_hashed_files_environment_id"), ["environment_id"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_hashed_files_hash_path_environment_id"), ["hash", "path", "environment_id"], unique=False
        )

    op.create_table(
        "malware_states",
        sa.Column("environment_id", INTEGER, autoincrement=False, nullable=False),
        sa.Column("scanned_at", sa.DateTime(), nullable=False),
        sa.Column("needs_attention", sa.Boolean(), nullable=False),
        sa.Column("error", sa.Text(), nullable=False),
        sa.Column("findings", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("unchecked", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("fingerprints", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_malware_states_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("environment_id", name=op.f("pk_malware_states")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("malware_states", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_malware_states_needs_attention"), ["needs_attention"], unique=False)

    op.create_table(
        "session_snapshots",
        sa.Column("session_snapshot_id", INTEGER, nullable=False),
        sa.Column("site_id", INTEGER, nullable=False),
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("collected_at", sa.DateTime(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("alerted_at", sa.DateTime(), nullable=True),
        sa.Column("total_users", INTEGER, nullable=False),
        sa.Column("session_token_rows", INTEGER, nullable=False),
        sa.Column("admin_users", INTEGER, nullable=False),
        sa.Column("admin_sessions", INTEGER, nullable=False),
        sa.Column("admin_unique_ips", INTEGER, nullable=False),
        sa.Column("admin_capable_users", INTEGER, nullable=False),
        sa.Column("injected_caps_count", INTEGER, nullable=False),
        sa.Column("super_admin_count", INTEGER, nullable=False),
        sa.Column("anomaly_count", INTEGER, nullable=False),
        sa.Column("max_severity", sa.String(40), nullable=True),
        sa.Column("anomalies", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("payload", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_session_snapshots_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("session_snapshot_id", name=op.f("pk_session_snapshots")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("session_snapshots", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_session_snapshots_created_at"), ["created_at"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_session_snapshots_environment_id_session_snapshot_id"),
            ["environment_id", "session_snapshot_id"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_session_snapshots_max_severity_alerted_at"), ["max_severity", "alerted_at"], unique=False
        )

    op.create_table(
        "site_audits",
        sa.Column("site_audit_id", INTEGER, nullable=False),
        sa.Column("site_id", INTEGER, nullable=False),
        sa.Column("environment_id", INTEGER, nullable=True),
        sa.Column("user_id", INTEGER, nullable=True),
        sa.Column("status", sa.String(40), nullable=False),
        sa.Column("report_type", sa.String(40), nullable=False),
        sa.Column("report_title", sa.Text(), nullable=False),
        sa.Column("filesystem_status", sa.String(40), nullable=True),
        sa.Column("wp_version", sa.Text(), nullable=False),
        sa.Column("php_version", sa.Text(), nullable=False),
        sa.Column("plugins_count", INTEGER, nullable=False),
        sa.Column("completed_at", sa.DateTime(), nullable=True),
        sa.Column("report_path", sa.Text(), nullable=True),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("notes", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.Column("parts", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("published_html", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_site_audits_environment_id"),
            ondelete="SET NULL",
        ),
        sa.ForeignKeyConstraint(
            ["site_id"], ["sites.site_id"], name=op.f("fk_site_audits_site_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.user_id"], name=op.f("fk_site_audits_user_id"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("site_audit_id", name=op.f("pk_site_audits")),
        sa.UniqueConstraint("report_path", name=op.f("uq_site_audits_report_path")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("site_audits", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_site_audits_environment_id"), ["environment_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_site_audits_site_id"), ["site_id"], unique=False)

    op.create_table(
        "site_audit_findings",
        sa.Column("site_audit_finding_id", INTEGER, nullable=False),
        sa.Column("site_audit_id", INTEGER, nullable=False),
        sa.Column("severity", sa.String(40), nullable=False),
        sa.Column("status", sa.String(40), nullable=False),
        sa.Column("resolved_at", sa.DateTime(), nullable=True),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("recommendation", sa.Text(), nullable=False),
        sa.Column("resolution", sa.Text(), nullable=False),
        sa.Column("evidence", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["site_audit_id"],
            ["site_audits.site_audit_id"],
            name=op.f("fk_site_audit_findings_site_audit_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("site_audit_finding_id", name=op.f("pk_site_audit_findings")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("site_audit_findings", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_site_audit_findings_site_audit_id"), ["site_audit_id"], unique=False)

    with op.batch_alter_table("installs", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_installs_component_id_version_hash_status_environment_id"),
            ["component_id", "version", "hash", "status", "environment_id"],
            unique=False,
        )
