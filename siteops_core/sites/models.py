import secrets
import unicodedata
from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index, Text, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship, validates

from siteops_core.base.caller import Right
from siteops_core.base.errors import NotFound
from siteops_core.base.tables import EncryptedJson, EncryptedText, Record, Timestamped
from siteops_core.organization.activity.recording import Subject

PRODUCTION = "Production"
STAGING = "Staging"
DEFAULT_QUEUE = "default"


class SiteStatus(StrEnum):
    ACTIVE = "active"
    INACTIVE = "inactive"


class Revised:
    revision: Mapped[int] = mapped_column(
        default=lambda: secrets.randbits(48), onupdate=lambda: secrets.randbits(48), server_default="0", sort_order=1
    )
    """Every INSERT and UPDATE draws it anew, which is how `sites.rendered` knows what has changed."""


def _sort_name(name: str) -> str:
    return name.lower()


class Site(Timestamped, Revised, Record):
    __tablename__ = "sites"
    # With `status` first, SQLite would take this index to be selective, and start every join from it.
    __table_args__ = (
        Index("ix_sites_in_order", "sort_name", "site_id", "status", "revision", "updated_at", "key_id", "customer_id"),
    )

    site_id: Mapped[int] = mapped_column(primary_key=True)
    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.account_id"), index=True)
    """Who pays."""
    customer_id: Mapped[int | None] = mapped_column(ForeignKey("accounts.account_id", ondelete="SET NULL"), index=True)
    """Whose site it is."""
    name: Mapped[str]
    sort_name: Mapped[str] = mapped_column(
        Text().with_variant(Text(collation="C"), "postgresql"),
        default=lambda context: _sort_name(context.get_current_parameters()["name"]),
        server_default="",
    )
    """It orders sites alike in both databases, and from an index."""
    site: Mapped[str] = mapped_column(unique=True)
    """The slug."""
    status: Mapped[SiteStatus] = mapped_column(default=SiteStatus.ACTIVE)
    provider: Mapped[str]
    provider_id: Mapped[int | None] = mapped_column(index=True)
    provider_site_id: Mapped[str] = mapped_column(default="")
    key_id: Mapped[int | None] = mapped_column(ForeignKey("ssh_keys.key_id", ondelete="SET NULL"))
    queue: Mapped[str] = mapped_column(default=DEFAULT_QUEUE)
    token: Mapped[str] = mapped_column(EncryptedText, default="")
    environment_vars: Mapped[dict[str, str] | None] = mapped_column(EncryptedJson)
    details: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """Change it only through `merge_details`."""

    environments: Mapped[list["Environment"]] = relationship(
        back_populates="site",
        cascade="all, delete-orphan",
        passive_deletes=True,
        order_by=lambda: [Environment.environment != PRODUCTION, Environment.environment_id],
    )

    @validates("name")
    def _keep_in_order(self, _: str, name: str) -> str:
        self.sort_name = _sort_name(name)
        return name

    def environment(self, name: str) -> "Environment | None":
        return next((each for each in self.environments if each.environment.lower() == name.strip().lower()), None)

    @property
    def production(self) -> "Environment":
        if production := self.environment(PRODUCTION):
            return production
        raise NotFound("The site has just been erased.")

    @property
    def subject(self) -> Subject:
        return Subject(
            "site", self.site_id, self.name, Right.SITES, self.customer_id or self.account_id, self.account_id
        )


class Label(Record):
    """One of the labels in a site's details, as a row that can be searched."""

    __tablename__ = "site_labels"

    key: Mapped[str] = mapped_column(primary_key=True)
    site_id: Mapped[int] = mapped_column(ForeignKey("sites.site_id", ondelete="CASCADE"), primary_key=True, index=True)
    text: Mapped[str]


def label_key(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip().casefold())[:255]


def labels_in(stored: object) -> dict[str, str]:
    """The text of each label by its key. Ingest clients write a label as a record, with its text in `type`."""
    texts = [each.get("type") if isinstance(each, dict) else each for each in stored] if type(stored) is list else []
    found: dict[str, str] = {}
    for text in texts:
        if type(text) in (str, int) and (key := label_key(str(text))):
            found.setdefault(key, str(text).strip()[:255])
    return found


class Share(Timestamped, Record):
    __tablename__ = "shares"
    __table_args__ = (UniqueConstraint("account_id", "site_id"),)

    share_id: Mapped[int] = mapped_column(primary_key=True)
    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.account_id", ondelete="CASCADE"))
    site_id: Mapped[int] = mapped_column(ForeignKey("sites.site_id", ondelete="CASCADE"), index=True)


class Environment(Timestamped, Revised, Record):
    __tablename__ = "environments"
    __table_args__ = (UniqueConstraint("site_id", "environment"), Index(None, "site_id", "revision"))

    environment_id: Mapped[int] = mapped_column(primary_key=True)
    site_id: Mapped[int] = mapped_column(ForeignKey("sites.site_id", ondelete="CASCADE"))
    environment: Mapped[str]
    """The name, capitalized."""

    address: Mapped[str] = mapped_column(default="")
    port: Mapped[int] = mapped_column(default=22)
    protocol: Mapped[str] = mapped_column(default="sftp")
    username: Mapped[str] = mapped_column(default="")
    password: Mapped[str] = mapped_column(EncryptedText, default="")
    home_directory: Mapped[str] = mapped_column(default="")
    php_path: Mapped[str] = mapped_column(default="", server_default="")
    login_is_trusted: Mapped[bool] = mapped_column(default=False)
    """The operator supplied the address and login, so their SSH keys may be used and the address may be private."""
    host_key: Mapped[str] = mapped_column(default="")
    offered_host_key: Mapped[str] = mapped_column(default="")
    """What the server showed in place of `host_key`, until an administrator accepts it."""

    home_url: Mapped[str] = mapped_column(default="")
    core: Mapped[str] = mapped_column(default="")
    core_verify_checksums: Mapped[int | None]
    php_version: Mapped[str] = mapped_column(default="")
    database_version: Mapped[str] = mapped_column(default="", server_default="")
    """Such as `MariaDB 10.11.6`."""
    php_memory: Mapped[str] = mapped_column(default="")
    subsite_count: Mapped[int] = mapped_column(default=0)
    storage: Mapped[int] = mapped_column(default=0)
    visits: Mapped[int] = mapped_column(default=0)
    restic_cache: Mapped[int] = mapped_column(default=0)
    screenshot_base: Mapped[str] = mapped_column(default="")
    synced_at: Mapped[datetime | None]
    sync_error: Mapped[str] = mapped_column(default="")
    """Why the last sync failed. While it is set, the inventory is stale."""

    monitor_enabled: Mapped[bool] = mapped_column(default=False)
    updates_enabled: Mapped[bool] = mapped_column(default=True)
    updates_exclude_plugins: Mapped[list[str]] = mapped_column(default=list)
    updates_exclude_themes: Mapped[list[str]] = mapped_column(default=list)
    capture_pages: Mapped[list[Any]] = mapped_column(default=list)
    fathom: Mapped[list[Any]] = mapped_column(default=list)

    database_name: Mapped[str] = mapped_column(default="")
    database_username: Mapped[str] = mapped_column(default="")
    database_password: Mapped[str] = mapped_column(EncryptedText, default="")
    token: Mapped[str] = mapped_column(EncryptedText, default="")
    offload_enabled: Mapped[bool] = mapped_column(default=False)
    offload_provider: Mapped[str] = mapped_column(default="")
    offload_bucket: Mapped[str] = mapped_column(default="")
    offload_path: Mapped[str] = mapped_column(default="")
    offload_access_key: Mapped[str] = mapped_column(EncryptedText, default="")
    offload_secret_key: Mapped[str] = mapped_column(EncryptedText, default="")

    # These can be large, so they are loaded only when asked for, and come last in the row, where SQLite skips them.
    details: Mapped[dict[str, Any]] = mapped_column(default=dict, deferred=True, sort_order=2)
    """Change it only through `merge_details`."""
    users: Mapped[list[Any]] = mapped_column(default=list, deferred=True, sort_order=2)

    site: Mapped[Site] = relationship(back_populates="environments")

    @property
    def is_production(self) -> bool:
        return self.environment == PRODUCTION

    @property
    def label(self) -> str:
        return f"{self.site.name} ({self.environment})"
