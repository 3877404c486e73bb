"""WordPress users, component changes and jump hosts."""

import unicodedata

import sqlalchemy as sa
from alembic import op

revision = "0025"
down_revision = "0024"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "jump_hosts",
        sa.Column("jump_host_id", INTEGER, nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("port", INTEGER, nullable=False),
        sa.Column("username", sa.Text(), nullable=False),
        sa.Column("password", sa.Text(), nullable=False),
        sa.Column("key_id", INTEGER, nullable=True),
        sa.Column("host_key", sa.Text(), nullable=False),
        sa.Column("offered_host_key", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["key_id"], ["ssh_keys.key_id"], name=op.f("fk_jump_hosts_key_id"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("jump_host_id", name=op.f("pk_jump_hosts")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "expected_accounts",
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("login", sa.Text(), nullable=False),
        sa.Column("settled_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_expected_accounts_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("environment_id", "login", name=op.f("pk_expected_accounts")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "jump_routes",
        sa.Column("jump_route_id", INTEGER, nullable=False),
        sa.Column("jump_host_id", INTEGER, nullable=False),
        sa.Column("environment_id", INTEGER, nullable=True),
        sa.Column("account_id", INTEGER, nullable=True),
        sa.ForeignKeyConstraint(
            ["account_id"], ["accounts.account_id"], name=op.f("fk_jump_routes_account_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_jump_routes_environment_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["jump_host_id"], ["jump_hosts.jump_host_id"], name=op.f("fk_jump_routes_jump_host_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("jump_route_id", name=op.f("pk_jump_routes")),
        sa.UniqueConstraint("account_id", name=op.f("uq_jump_routes_account_id")),
        sa.UniqueConstraint("environment_id", name=op.f("uq_jump_routes_environment_id")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("jump_routes", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_jump_routes_jump_host_id"), ["jump_host_id"], unique=False)

    op.create_table(
        "open_component_changes",
        sa.Column("change_id", INTEGER, nullable=False),
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("task_id", INTEGER, nullable=False),
        sa.Column("type", sa.String(40), nullable=False),
        sa.Column("slug", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("quicksave", sa.Text(), nullable=False),
        sa.Column("backup_id", sa.Text(), nullable=False),
        sa.Column("standing", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("rescue_at", sa.DateTime(), nullable=True),
        sa.Column("rescue_tries", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_open_component_changes_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("change_id", name=op.f("pk_open_component_changes")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("open_component_changes", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_open_component_changes_environment_id"), ["environment_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_open_component_changes_rescue_at"), ["rescue_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_open_component_changes_task_id"), ["task_id"], unique=False)

    op.create_table(
        "wordpress_users",
        sa.Column("site_user_id", INTEGER, nullable=False),
        sa.Column("environment_id", INTEGER, nullable=False),
        sa.Column("wordpress_id", INTEGER, nullable=False),
        sa.Column("login", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("email", sa.Text(), nullable=False),
        sa.Column("roles", sa.Text(), nullable=False),
        sa.Column("search_text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["environment_id"],
            ["environments.environment_id"],
            name=op.f("fk_wordpress_users_environment_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("site_user_id", name=op.f("pk_wordpress_users")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("wordpress_users", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.create_index(batch_op.f("ix_wordpress_users_environment_id"), ["environment_id"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_wordpress_users_search_text_environment_id"), ["search_text", "environment_id"], unique=False
        )

    with op.batch_alter_table("environments", table_kwargs={"sqlite_autoincrement": True}) as batch_op:
        batch_op.add_column(sa.Column("database_version", sa.Text(), server_default="", nullable=False))
    _index_stored_users()


def _index_stored_users() -> None:
    """One environment at a time, since a shop's list may be large."""
    db = op.get_bind()
    environments = sa.table("environments", sa.column("environment_id"), sa.column("users", sa.JSON()))
    names = ("environment_id", "wordpress_id", "login", "email", "name", "roles", "search_text")
    table = sa.table("wordpress_users", *map(sa.column, names))
    for environment_id in db.scalars(sa.select(environments.c.environment_id)).all():
        rows = set()
        for user in db.scalar(sa.select(environments.c.users).filter_by(environment_id=environment_id)) or ():
            roles = str(user.get("roles") or "").replace(" ", "") if isinstance(user, dict) else ""
            if set(roles.split(",")) - {"", "subscriber", "customer"}:
                texts = [str(user.get(name) or "") for name in ("user_login", "user_email", "display_name")]
                search_text = unicodedata.normalize("NFC", "\n".join(texts).casefold())[:600]
                rows.add((environment_id, int(user.get("ID") or 0), *texts, roles, search_text))
        if rows:
            db.execute(table.insert(), [dict(zip(names, row, strict=True)) for row in sorted(rows)])
