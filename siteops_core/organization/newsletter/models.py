from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from siteops_core.base.tables import Record, Timestamped
from siteops_core.organization.activity.recording import Subject


class Post(Timestamped, Record):
    __tablename__ = "newsletter_posts"

    newsletter_id: Mapped[int] = mapped_column(primary_key=True)
    title: Mapped[str]
    body: Mapped[str]
    """Markdown."""
    published: Mapped[bool] = mapped_column(default=False)
    mailed_at: Mapped[datetime | None]
    """When it was last sent to all subscribers."""
    mailed_to: Mapped[int] = mapped_column(default=0)

    @property
    def subject(self) -> Subject:
        return Subject("newsletter", self.newsletter_id, self.title)


class Delivery(Record):
    """A subscriber's copy that is still to be written."""

    __tablename__ = "newsletter_deliveries"

    newsletter_id: Mapped[int] = mapped_column(
        ForeignKey("newsletter_posts.newsletter_id", ondelete="CASCADE"), primary_key=True
    )
    user_id: Mapped[int] = mapped_column(ForeignKey("users.user_id", ondelete="CASCADE"), primary_key=True, index=True)
