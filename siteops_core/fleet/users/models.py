from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.tables import Record


class SiteUser(Record):
    """Someone with more than a subscriber's or customer's rights on an environment, as of its last sync."""

    __tablename__ = "wordpress_users"
    __table_args__ = (Index(None, "search_text", "environment_id"),)

    site_user_id: Mapped[int] = mapped_column(primary_key=True)
    environment_id: Mapped[int] = mapped_column(
        ForeignKey("environments.environment_id", ondelete="CASCADE"), index=True
    )
    wordpress_id: Mapped[int]
    login: Mapped[str]
    name: Mapped[str]
    email: Mapped[str]
    roles: Mapped[str]
    """Joined by commas. On a network, those of all its sites."""
    search_text: Mapped[str]
    """The login, email and name on a line each, in one letter case."""
