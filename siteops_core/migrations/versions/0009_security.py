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

    with op.batch_alter_table("installs", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_installs_component_id_version_hash_status_environment_id"),
            ["component_id", "version", "hash", "status", "environment_id"],
            unique=False,
        )
